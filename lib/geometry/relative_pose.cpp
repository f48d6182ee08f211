#include <algorithm>
#include <opencv2/calib3d.hpp>

#include "geometry/facing.hpp"
#include "geometry/opencv_bridge.hpp"
#include "geometry/triangulation.hpp"
#include "geometry/two_view.hpp"
#include "math/angles.hpp"

namespace lktrack::geometry {
namespace {

constexpr std::size_t min_two_view_pairs = 8;
constexpr int two_view_iterations = 200;
constexpr double two_view_confidence = 0.9999;

struct ImagePoints {
  std::vector<cv::Point2d> a, b;

  explicit ImagePoints(const std::vector<RayPair>& pairs) {
    for (const RayPair& pair : pairs) {
      a.emplace_back(pair.a[0], pair.a[1]);
      b.emplace_back(pair.b[0], pair.b[1]);
    }
  }
};

/// Whether some point in front of both cameras lies on both rays.
bool explains(const SE3d& b_from_a, const RayPair& pair, double tolerance) {
  const double rho = std::max(triangulate(b_from_a, pair.a, pair.b).rho, 0.0);
  return angle_between(rotate_unit(b_from_a.rotation, pair.a) + rho * b_from_a.translation, pair.b) <
         tolerance;
}

std::size_t support(const SE3d& b_from_a, const std::vector<RayPair>& pairs, double tolerance) {
  return std::count_if(pairs.begin(), pairs.end(),
                       [&](const RayPair& pair) { return explains(b_from_a, pair, tolerance); });
}

void add_essential_motions(const std::vector<RayPair>& pairs, double tolerance, std::vector<SE3d>& motions) {
  if (pairs.size() < min_two_view_pairs) return;
  const ImagePoints points(pairs);
  const cv::Mat essential = cv::findEssentialMat(points.a, points.b, cv::Matx33d::eye(), cv::RANSAC,
                                                 two_view_confidence, tolerance / 2, two_view_iterations);
  if (essential.rows < 3 || !cv::checkRange(essential)) return;
  cv::Matx33d first, second;
  cv::Vec3d direction;
  cv::decomposeEssentialMat(essential.rowRange(0, 3), first, second, direction);
  for (const cv::Matx33d& rotation : {first, second}) {
    for (const double sign : {1.0, -1.0}) {
      motions.push_back({rotation_from_opencv(rotation), sign * vector_from_opencv(direction)});
    }
  }
}

void add_plane_motions(const std::vector<RayPair>& pairs, double tolerance, std::vector<SE3d>& motions) {
  const ImagePoints points(pairs);
  const cv::Mat homography =
      cv::findHomography(points.a, points.b, cv::RANSAC, 2 * tolerance, cv::noArray(), two_view_iterations);
  if (homography.empty() || !cv::checkRange(homography)) return;
  std::vector<cv::Mat> rotations, translations, normals;
  cv::decomposeHomographyMat(homography, cv::Matx33d::eye(), rotations, translations, normals);
  for (std::size_t i = 0; i < rotations.size(); ++i) {
    const Vec3d translation = vector_from_opencv(translations[i]);
    if (norm(translation) > 1e-9 && cv::checkRange(rotations[i])) {
      motions.push_back({rotation_from_opencv(rotations[i]), normalized(translation)});
    }
  }
}

/// A ray and its opposite obey the same epipolar constraint and homography, so each axis serves both ways.
void add_motions(decltype(add_plane_motions)& add, const std::vector<RayPair>& pairs, double tolerance,
                 std::vector<SE3d>& motions) {
  if (std::ranges::all_of(pairs, [](const RayPair& pair) { return pair.a[2] == 1; }))
    return add(pairs, tolerance, motions);
  for (const Quaterniond& turn : turns_to_axes()) {
    std::vector<RayPair> on_plane;
    for (const RayPair& pair : pairs) {
      const Vec3d a = rotate_unit(turn, pair.a), b = rotate_unit(turn, pair.b);
      if (meets_plane_well(a) && meets_plane_well(b)) on_plane.push_back({a / a[2], b / b[2]});
    }
    std::vector<SE3d> turned;
    if (on_plane.size() >= min_two_view_pairs) add(on_plane, 2 * tolerance, turned);
    for (const SE3d& motion : turned) motions.push_back(SE3d{conjugate(turn), {}} * motion * SE3d{turn, {}});
  }
}

}  // namespace

std::vector<SE3d> relative_pose_candidates(const std::vector<RayPair>& pairs, double tolerance) {
  if (pairs.size() < min_two_view_pairs) return {};
  std::vector<SE3d> motions;
  add_motions(add_essential_motions, pairs, tolerance, motions);
  add_motions(add_plane_motions, pairs, tolerance, motions);
  const auto sort_by_support = [&] {
    std::stable_sort(motions.begin(), motions.end(), [&](const SE3d& x, const SE3d& y) {
      return support(x, pairs, tolerance) > support(y, pairs, tolerance);
    });
  };
  sort_by_support();
  if (motions.empty()) return {};

  std::vector<RayPair> rest = pairs;
  std::erase_if(rest, [&](const RayPair& pair) { return explains(motions[0], pair, 2 * tolerance); });
  if (4 * rest.size() > pairs.size()) {
    add_motions(add_essential_motions, rest, tolerance, motions);
    sort_by_support();
  }

  const std::size_t most = support(motions[0], pairs, 2 * tolerance);
  std::vector<SE3d> distinct;
  for (const SE3d& motion : motions) {
    const bool is_known = std::any_of(distinct.begin(), distinct.end(), [&](const SE3d& other) {
      return angle_between(motion.translation, other.translation) < to_radians(10) &&
             angle_between(motion.rotation, other.rotation) < to_radians(1);
    });
    if (!is_known && 2 * support(motion, pairs, 2 * tolerance) > most) distinct.push_back(motion);
  }
  return distinct;
}

}  // namespace lktrack::geometry
