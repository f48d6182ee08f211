#pragma once

#include <deque>

#include "planar/locator.hpp"
#include "planar/plane.hpp"
#include "planar/prediction.hpp"
#include "planar/search.hpp"

namespace lktrack::planar {

/// One frame with its tracks.
struct Sight {
  std::int64_t index = 0;
  double time = 0;
  View view;
  FrameTracks tracks{};
  double track_scale = 1;  ///< Pixels of the frame for each of the tracks'.
};

/// Follows the plane from its key frame in one direction.
class PlaneTracker {
 public:
  /// Throws as make_target does.
  PlaneTracker(const View& key, const PlaneQuery& query);
  PlaneTracker(const PlaneTracker&) = delete;
  PlaneTracker& operator=(const PlaneTracker&) = delete;

  /// The key frame comes first. A frame may also solve the lost ones just before it.
  void add(const Sight& sight);

  /// One for each sight, in their order.
  const std::vector<PlaneFrame>& frames() const { return frames_; }

 private:
  std::optional<Alignment> step(State& state, const Sight& before, const Sight& sight, bool may_search);
  std::vector<Homography> predict(State& state, const std::vector<Move>& moves, double tolerance) const;
  Candidate confirm(const State& state, const View& view, Candidate found) const;
  bool is_search_due();
  void go_back(const Sight& found);
  void record(PlaneFrame& frame, const Alignment& alignment) const;

  const Options options_;
  const Corners given_;
  const Lens lens_;
  const Target target_;
  Aligner aligner_;
  const Locator locator_;
  Search search_;
  State state_;
  int frames_to_search_ = 0;
  int search_gap_ = 0;
  std::deque<Sight> recent_;  ///< The last frame, and before it any others of the same loss.
  std::vector<PlaneFrame> frames_;
};

}  // namespace lktrack::planar
