#pragma once

#include <deque>
#include <opencv2/core/mat.hpp>

#include "core/followed.hpp"

namespace lktrack::exports {

/// Draws followed points: a ring where one is seen and a cross where it is hidden, with a name and a trail.
class PointMarks {
 public:
  /// Give it the frames in order.
  void draw(cv::Mat& canvas, const std::vector<Query>& queries, const FollowedFrame& frame);

 private:
  std::vector<std::deque<cv::Point>> trails_;
};

/// The outline of a plane, with a grid that shows any slip, and a ring on its first corner.
void draw_plane_marks(cv::Mat& canvas, const Quad& corners);

}  // namespace lktrack::exports
