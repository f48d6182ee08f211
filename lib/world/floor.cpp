#include "world/floor.hpp"

#include <algorithm>
#include <random>

#include "math/statistics.hpp"

namespace lktrack::world {
namespace {

/// People tilt a camera but seldom roll it, so up is square to all its x axes. Where these do not spread, the
/// damping leaves the mean of the cameras' own up.
Vec3d up_from_cameras(const std::vector<SE3d>& poses) {
  Mat3d spread = 0.02 * static_cast<double>(poses.size()) * Mat3d::identity();
  Vec3d mean_up;
  for (const SE3d& pose : poses) {
    const Vec3d right = rotate_unit(pose.rotation, {1, 0, 0});
    spread += right * transpose(right);
    mean_up += rotate_unit(pose.rotation, {0, -1, 0});
  }
  Vec3d up;
  return solve_positive_definite(spread, mean_up, up) && norm(up) > 1e-6 ? normalized(up) : Vec3d{0, -1, 0};
}

/// Least squares on the points near the floor, by inverse iteration on their covariance. Nothing if they are
/// strung along a line, as where the plane only cuts through a wall.
std::optional<Floor> refit_floor(Floor floor, std::vector<Vec3d> points, double tolerance) {
  std::erase_if(points, [&](const Vec3d& point) { return std::abs(floor.elevation(point)) > tolerance; });
  Vec3d mean;
  Mat3d covariance = 1e-6 * tolerance * tolerance * Mat3d::identity();
  for (const Vec3d& point : points) mean += point / static_cast<double>(points.size());
  for (const Vec3d& point : points) covariance += (point - mean) * transpose(point - mean);
  const Vec3d before = floor.up;
  for (int step = 0; step < 8; ++step) {
    if (!solve_positive_definite(covariance, Vec3d(floor.up), floor.up)) return std::nullopt;
    floor.up = normalized(floor.up);
  }
  if (angle_between(before, floor.up) > to_radians(10)) return std::nullopt;
  return Floor{floor.up, dot(floor.up, mean)};
}

/// Through three of the points, unless it is further than `most_tilt` from level.
std::optional<Floor> draw_plane(const std::vector<Vec3d>& points, const Vec3d& up, double most_tilt,
                                std::mt19937& random) {
  const Vec3d a = points[random() % points.size()], b = points[random() % points.size()],
              c = points[random() % points.size()];
  const Vec3d normal = cross(b - a, c - a);
  if (!(std::abs(dot(normal, up)) > std::cos(most_tilt) * norm(normal))) return std::nullopt;
  const Vec3d upwards = normalized(dot(normal, up) < 0 ? -normal : normal);
  return Floor{upwards, dot(upwards, a)};
}

/// By RANSAC, in which a point under the plane counts twice against it.
std::optional<Floor> search_floor(const std::vector<Vec3d>& points, const Vec3d& eye, const Vec3d& up,
                                  double depth) {
  std::vector<Vec3d> low = points;
  std::erase_if(low, [&](const Vec3d& point) { return dot(up, point - eye) >= 0; });
  const double tolerance = 0.01 * depth;
  std::optional<Floor> best;
  long best_score = std::max<long>(20, std::ssize(points) / 30);
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000 && low.size() >= 3; ++trial) {
    const std::optional<Floor> plane = draw_plane(low, up, to_radians(35), random);
    if (!plane) continue;
    const Floor& floor = *plane;
    long score = 0;
    for (const Vec3d& point : points) {
      const double elevation = floor.elevation(point);
      score += (std::abs(elevation) < tolerance) - 2 * (elevation < -4 * tolerance);
    }
    if (score <= best_score || floor.elevation(eye) < 4 * tolerance) continue;
    best_score = score;
    best = floor;
  }
  for (const double width : {tolerance, tolerance / 2}) {
    if (best) best = refit_floor(*best, points, width);
  }
  return best;
}

}  // namespace

SegmentGeometry::SegmentGeometry(const Solution& solution, int segment) {
  for (const FramePose& frame : solution.frames) {
    if (frame.solved && frame.segment == segment) poses.push_back(frame.world_from_camera);
  }
  const auto stride = 1 + std::ranges::count(solution.landmarks, segment, &SolvedLandmark::segment) / 5000;
  for (int seen = 0; const SolvedLandmark& point : solution.landmarks) {
    if (point.segment == segment && seen++ % stride == 0) points.push_back(point.position);
  }
  std::vector<double> distances;
  for (const Vec3d& point : points) {
    double& nearest = distances.emplace_back(INFINITY);
    for (std::size_t i = 0; i < poses.size(); i += 1 + poses.size() / 500)
      nearest = std::min(nearest, norm(point - poses[i].translation));
  }
  std::ranges::sort(distances);
  if (!distances.empty()) typical_depth = distances[distances.size() / 2];
}

std::optional<Floor> find_floor(const SegmentGeometry& geometry) {
  return search_floor(geometry.points, geometry.poses.at(0).translation, up_from_cameras(geometry.poses),
                      geometry.typical_depth);
}

Floor sharpen_floor(const SegmentGeometry& geometry, Floor floor) {
  std::vector<Vec3d> near = geometry.points;
  std::erase_if(near, [&](const Vec3d& point) {
    return std::abs(floor.elevation(point)) > 0.02 * geometry.typical_depth;
  });
  if (near.empty()) return floor;
  // Least quantile of squares: the plane with the thinnest slab around it that holds a third of the points.
  const auto half_thickness = [&](const Floor& plane) {
    std::vector<double> distances(near.size());
    std::ranges::transform(near, distances.begin(),
                           [&](const Vec3d& point) { return std::abs(plane.elevation(point)); });
    return quantile(distances, 1.0 / 3);
  };
  const Vec3d rough_up = floor.up;
  double thinnest = half_thickness(floor);
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const std::optional<Floor> plane = draw_plane(near, rough_up, to_radians(5), random);
    if (const double thickness = plane ? half_thickness(*plane) : INFINITY; plane && thickness < thinnest) {
      thinnest = thickness;
      floor = *plane;
    }
  }
  const double width = std::max(5 * thinnest, 1e-4 * geometry.typical_depth);
  for (int round = 0; round < 3; ++round) floor = refit_floor(floor, near, width).value_or(floor);
  return floor;
}

SE3d upright_from_world(const SegmentGeometry& geometry, const std::optional<Floor>& floor) {
  const SE3d& first = geometry.poses.at(0);
  const Vec3d z = floor ? floor->up : up_from_cameras(geometry.poses);
  Vec3d y = cross(z, rotate_unit(first.rotation, {1, 0, 0}));
  if (norm(y) < 0.1) y = cross(z, rotate_unit(first.rotation, {0, 1, 0}));  // It starts on its side.
  y = normalized(y);
  Mat3d axes;
  axes.set_block(0, 0, cross(y, z));
  axes.set_block(0, 1, y);
  axes.set_block(0, 2, z);
  const Vec3d origin = first.translation - (floor ? floor->elevation(first.translation) : 0) * z;
  return inverse(SE3d{from_matrix(axes), origin});
}

Vec3d likely_up(const SegmentGeometry& geometry) {
  Vec3d sum;
  for (const SE3d& pose : geometry.poses) sum += rotate_unit(pose.rotation, {0, -1, -1});
  return norm(sum) > 0 ? normalized(sum) : Vec3d{0, -1, 0};
}

bool is_upside_down(const SegmentGeometry& geometry, const Vec3d& up) {
  return dot(likely_up(geometry), up) < -0.4;
}

Quaterniond z_up_from(UpAxis up) {
  if (up == UpAxis::z) return {};
  return from_rotation_vector(Vec3d{to_radians(up == UpAxis::y ? 90 : -90), 0, 0});
}

}  // namespace lktrack::world
