#pragma once

// Bundle adjustment of a map: choosing the problem, and learning from its errors which tracks to trust.

#include "slam/context.hpp"

namespace lktrack::slam {

struct AdjustOptions {
  int iterations = 6;
  double tolerance = 1e-3;
  double min_loss_scale = 0;  ///< Widens the loss, in pixels, for a map that is still far from its optimum.
  FreeMask intrinsics = 0;    ///< The shared intrinsics to estimate.
  bool measure_intrinsics = false;
  bool reweigh = true;  ///< Afterwards, update the map's noise and each point's weight.
};

struct Adjusted {
  double cost = 0;
  IntrinsicVector sigma;  ///< Of the free intrinsics, if they were measured.
};

/// Adjusts these keyframes and their points. Of the other keyframes, which stay fixed, each point brings a
/// few.
void adjust_local_map(const Context& context, Map& map, const std::vector<int>& keyframes,
                      const AdjustOptions& options);

/// Adjusts and judges every point, and leaves the cameras as they are.
void adjust_landmarks(const Context& context, Map& map);

/// Map::noise as the whole map gives it now, where a window gives that of its own stretch.
double overall_noise(const Context& context, const Map& map);

Adjusted adjust_all(const Context& context, Map& map, const AdjustOptions& options);

}  // namespace lktrack::slam
