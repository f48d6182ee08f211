#pragma once

#include <memory>
#include <vector>

#include "follow/follow.hpp"
#include "follow/point_tracker.hpp"
#include "follow/tracked_frames.hpp"

namespace lktrack::follow {

/// One frame of a sweep, in working pixels.
struct SweptFrame {
  std::int64_t index = 0;
  double time = 0;
  cv::Matx33d from_previous;                      ///< The background's motion, in the order of the sweep.
  std::vector<std::optional<PointState>> points;  ///< Empty until the sweep reaches a point's first key.
};

/// Follows all points through the frames in one direction. Each starts anew at each of its keys.
class Sweep {
 public:
  /// The keys are in working pixels.
  Sweep(std::vector<Query> queries, const Options& options);

  void advance(const TrackedFrame& frame);
  std::vector<SweptFrame> finish() { return std::move(frames_); }

 private:
  struct Point {
    std::unique_ptr<PointTracker> tracker;
    std::size_t last_sure = 0;  ///< The latest frame in which its key fitted beyond doubt.
  };

  std::vector<Pose> hints_for(std::size_t point, const std::vector<std::size_t>& sure_points) const;
  void mend_path(std::size_t point);
  void for_each_point(const std::function<void(std::size_t)>& work) const;

  std::vector<Query> queries_;
  Options options_;
  std::vector<Point> points_;
  std::vector<SweptFrame> frames_;
  Pyramid previous_;
};

}  // namespace lktrack::follow
