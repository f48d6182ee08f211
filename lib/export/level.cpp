#include "export/level.hpp"

#include <algorithm>
#include <random>

namespace lktrack::exports {
namespace {

/// The points x with up·x = height.
struct Floor {
  Vec3d up;
  double height = 0;

  double elevation(const Vec3d& point) const { return dot(up, point) - height; }
};

/// People tilt a camera but seldom roll it, so up is square to all its x axes. Where these do not spread, the
/// damping leaves the mean of the cameras' own up.
Vec3d up_from_cameras(const std::vector<const FramePose*>& poses) {
  Mat3d spread = 0.02 * static_cast<double>(poses.size()) * Mat3d::identity();
  Vec3d mean_up;
  for (const FramePose* pose : poses) {
    const Vec3d right = rotate_unit(pose->world_from_camera.rotation, {1, 0, 0});
    spread += right * transpose(right);
    mean_up += rotate_unit(pose->world_from_camera.rotation, {0, -1, 0});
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

/// RANSAC for a plane that is roughly level, below the camera, and has little under it.
std::optional<Floor> find_floor(const std::vector<Vec3d>& points, const Vec3d& eye, const Vec3d& up,
                                double depth) {
  std::vector<Vec3d> low = points;
  std::erase_if(low, [&](const Vec3d& point) { return dot(up, point - eye) >= 0; });
  const double tolerance = 0.01 * depth;
  std::optional<Floor> best;
  long best_score = std::max<long>(20, std::ssize(points) / 30);
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000 && low.size() >= 3; ++trial) {
    const Vec3d a = low[random() % low.size()], b = low[random() % low.size()],
                c = low[random() % low.size()];
    const Vec3d normal = cross(b - a, c - a);
    if (!(std::abs(dot(normal, up)) > std::cos(to_radians(35)) * norm(normal))) continue;
    Floor floor{normalized(dot(normal, up) < 0 ? -normal : normal)};
    floor.height = dot(floor.up, a);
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

std::vector<Vec3d> sample_positions(const Scene& scene) {
  std::vector<Vec3d> positions;
  for (std::size_t i = 0; i < scene.points().size(); i += 1 + scene.points().size() / 5000) {
    positions.push_back(scene.solution.landmarks[scene.points()[i]].position);
  }
  return positions;
}

}  // namespace

double typical_depth(const Scene& scene) {
  std::vector<double> distances;
  for (const Vec3d& point : sample_positions(scene)) {
    double& nearest = distances.emplace_back(INFINITY);
    for (std::size_t i = 0; i < scene.poses().size(); i += 1 + scene.poses().size() / 500) {
      nearest = std::min(nearest, norm(point - scene.poses()[i]->world_from_camera.translation));
    }
  }
  std::ranges::sort(distances);
  return distances.empty() ? 1 : distances[distances.size() / 2];
}

Levelling level_scene(const Scene& scene) {
  const SE3d& first = scene.poses().at(0)->world_from_camera;
  const Vec3d held_up = up_from_cameras(scene.poses());
  const std::optional<Floor> floor =
      find_floor(sample_positions(scene), first.translation, held_up, typical_depth(scene));
  const Vec3d z = floor ? floor->up : held_up;
  Vec3d y = cross(z, rotate_unit(first.rotation, {1, 0, 0}));
  if (norm(y) < 0.1) y = cross(z, rotate_unit(first.rotation, {0, 1, 0}));  // It starts on its side.
  y = normalized(y);
  Mat3d axes;
  axes.set_block(0, 0, cross(y, z));
  axes.set_block(0, 1, y);
  axes.set_block(0, 2, z);
  const Vec3d origin = first.translation - (floor ? floor->elevation(first.translation) : 0) * z;
  return {inverse(SE3d{from_matrix(axes), origin}), floor.has_value()};
}

}  // namespace lktrack::exports
