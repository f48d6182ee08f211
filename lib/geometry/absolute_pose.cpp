#include "geometry/absolute_pose.hpp"

#include <algorithm>
#include <opencv2/calib3d.hpp>

#include "geometry/facing.hpp"
#include "geometry/opencv_bridge.hpp"

namespace lktrack::geometry {
namespace {

std::optional<SE3d> pose_from_plane(const std::vector<PointOnRay>& matches, double tolerance) {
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

}  // namespace

std::optional<SE3d> find_absolute_pose(const std::vector<PointOnRay>& matches, double tolerance) {
  if (std::ranges::all_of(matches, [](const PointOnRay& match) { return match.ray[2] == 1; }))
    return pose_from_plane(matches, tolerance);
  // The fullest of the six directions along the axes gives the guess.
  std::vector<PointOnRay> most;
  Quaterniond best_turn;
  for (const Quaterniond& to_axis : turns_to_axes()) {
    for (const Quaterniond& turn : {to_axis, from_matrix(Mat3d{-1, 0, 0, 0, 1, 0, 0, 0, -1}) * to_axis}) {
      std::vector<PointOnRay> in_front;
      for (const auto& [point, ray] : matches) {
        const Vec3d turned = rotate_unit(turn, ray);
        if (turned[2] > 0 && meets_plane_well(turned)) in_front.push_back({point, turned / turned[2]});
      }
      if (in_front.size() > most.size()) most = std::move(in_front), best_turn = turn;
    }
  }
  const std::optional<SE3d> pose = pose_from_plane(most, 2 * tolerance);
  if (!pose) return {};
  return SE3d{conjugate(best_turn), {}} * *pose;
}

}  // namespace lktrack::geometry
