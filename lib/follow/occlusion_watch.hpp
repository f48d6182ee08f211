#pragma once

#include <vector>

#include "follow/motion_model.hpp"
#include "follow/options.hpp"
#include "follow/point_state.hpp"
#include "follow/view.hpp"

namespace lktrack::follow {

/// Notices that a point has been picked up by something that passed in front of it.
///
/// An edge that crosses a patch drags the alignment along, and each frame then fits the one before. So from
/// the last frame without doubt, the watch carries a copy of the point as if it were hidden. A point that has
/// left that copy and lost its look, while something moves over the copy, is on the occluder. If nothing
/// moves there, the point has really left, like a foot that is lifted.
class OcclusionWatch {
 public:
  enum class Verdict : std::uint8_t { open, clear, covered };

  /// All three are as they were in the previous frame.
  OcclusionWatch(const View& view, const PointState& state, MotionModel motion);

  /// Moves the copy into this frame, and judges the point as it was tracked there.
  Verdict advance(const Pyramid& previous, const Pyramid& image, const Flow& flow, const PointState& tracked,
                  const WatchOptions& options);

  const View& view() const { return view_; }
  const PointState& copy() const { return copy_; }
  const MotionModel& motion() const { return motion_; }
  /// Where the copy was in each frame, the present one last.
  const std::vector<Vec2>& path() const { return path_; }

 private:
  View view_;
  PointState copy_;
  MotionModel motion_;
  std::vector<Vec2> path_;
  float errors_ = 0;  ///< The sum of those expected of the copy's steps.
  int apart_ = 0;     ///< The frames since the point left the copy.
  int bare_ = 0;      ///< The frames for which nothing has moved over the copy.
};

}  // namespace lktrack::follow
