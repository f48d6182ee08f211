#include "geometry/absolute_pose.hpp"

#include <opencv2/calib3d.hpp>

#include "geometry/opencv_bridge.hpp"

namespace lktrack::geometry {

std::optional<SE3d> find_absolute_pose(const std::vector<PointOnRay>& matches, double tolerance) {
  constexpr std::size_t min_matches = 6;
  constexpr int max_trials = 150;
  if (matches.size() < min_matches) return {};
  // OpenCV works in float here, so the points are taken relative to one of them.
  const Vec3d origin = matches[0].point;
  std::vector<cv::Point3d> points;
  std::vector<cv::Point2d> pixels;
  for (const PointOnRay& match : matches) {
    const Vec3d point = match.point - origin;
    points.emplace_back(point[0], point[1], point[2]);
    pixels.emplace_back(match.ray[0], match.ray[1]);
  }
  cv::Vec3d turn, shift;
  std::vector<int> inliers;
  if (!cv::solvePnPRansac(points, pixels, cv::Matx33d::eye(), cv::noArray(), turn, shift, false, max_trials,
                          static_cast<float>(tolerance), 0.999, inliers, cv::SOLVEPNP_AP3P) ||
      inliers.size() < min_matches || !cv::checkRange(turn) || !cv::checkRange(shift)) {
    return {};
  }
  return SE3d{from_rotation_vector(vector_from_opencv(turn)), vector_from_opencv(shift)} * SE3d{{}, -origin};
}

}  // namespace lktrack::geometry
