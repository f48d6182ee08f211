#pragma once

// Bundle adjustment of a map: choosing the problem, and learning from its errors which tracks to trust.

#include "core/worker.hpp"
#include "slam/mapping/problem_selection.hpp"

namespace lktrack::slam {

struct AdjustOptions {
  int iterations = 6;
  double tolerance = 1e-3;
  double min_loss_scale = 0;  ///< Widens the loss, in pixels, for a map that is still far from its optimum.
  FreeMask intrinsics = 0;    ///< The shared intrinsics to estimate.
  bool measure_intrinsics = false;
  bool reweigh = true;            ///< Afterwards, update the map's noise and each point's weight.
  bool single_precision = false;  ///< As in BundleOptions.
};

struct Adjusted {
  double cost = 0;
  IntrinsicVector sigma;  ///< Of the free intrinsics, if they were measured.
};

/// Adjusts some keyframes and their points. Of the other keyframes, which stay fixed, each point brings a
/// few.
///
/// It can do so on a thread of its own. The map changes only in settle(), so timing changes no result.
class LocalAdjuster {
 public:
  explicit LocalAdjuster(const Context& context) : context_(context) {}

  void adjust(Map& map, const std::vector<int>& keyframes, const AdjustOptions& options);
  /// Until settle(), the map may only gain landmarks and posed frames, and the context's solver is taken.
  void start(Map& map, const std::vector<int>& keyframes, const AdjustOptions& options);
  bool is_busy() const { return worker_.is_busy(); }
  /// Gives the map the result of the adjustment that was started, if there is one.
  void settle();

 private:
  Context context_;
  Map* map_ = nullptr;
  bool reweighs_ = false;
  Selection selection_;
  solver::BundleStats stats_;
  Worker worker_;
};

/// Adjusts and judges every point, and leaves the cameras as they are.
void adjust_landmarks(const Context& context, Map& map);

/// Map::noise as the whole map gives it now, where a window gives that of its own stretch.
double overall_noise(const Context& context, const Map& map);

Adjusted adjust_all(const Context& context, Map& map, const AdjustOptions& options);

}  // namespace lktrack::slam
