#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "follow/follow.hpp"
#include "follow/point_tracker.hpp"
#include "follow/tracked_frames.hpp"

namespace lktrack::follow {

/// The confidence of a point in the frames before a sweep has reached its first key.
inline constexpr float not_reached = -1;

/// Follows all points through the frames in one direction. Each starts anew at each of its keys.
class Sweep {
 public:
  /// The keys are in working pixels, and so is the result.
  Sweep(std::vector<Query> queries, const Options& options);
  Sweep(const Sweep&) = delete;  // The trackers refer to its options.
  Sweep& operator=(const Sweep&) = delete;

  void advance(const TrackedFrame& frame);
  /// The frames in the order of the sweep, whose first frame is the one that `frame_from_first` means.
  FollowedFrames finish();

 private:
  /// Another point, as it was when this one was last sure.
  struct Neighbour {
    std::size_t point = 0;
    Vec2 offset;  ///< From it to this point, in its key frame.
    Mat2 shape;   ///< From this point's key frame to its own.
  };

  struct Point {
    std::unique_ptr<PointTracker> tracker;
    std::vector<Neighbour> neighbours;  ///< The nearest first.
  };

  /// A frame that later ones may still revise.
  struct OpenFrame {
    FollowedFrame frame;
    std::vector<std::optional<PointState>> states;
  };

  void note_neighbours(std::size_t point);
  void offer_hint(std::size_t point, const Pyramid& image);
  void revise(std::size_t point);
  void close_oldest();
  void for_each_point(const std::function<void(std::size_t)>& work) const;

  std::vector<Query> queries_;
  Options options_;
  std::vector<Point> points_;
  std::vector<std::optional<Pose>> sure_before_, sure_now_;  ///< Of the points whose keys fit beyond doubt.
  std::deque<OpenFrame> open_;
  FollowedFrames closed_;
  cv::Matx33d frame_from_first_ = cv::Matx33d::eye();
  Pyramid previous_;
};

}  // namespace lktrack::follow
