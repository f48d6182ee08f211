#include <catch2/catch.hpp>
#include <numbers>

#include "geometry/absolute_pose.hpp"
#include "geometry/pose_graph.hpp"
#include "geometry/triangulation.hpp"
#include "geometry/two_view.hpp"
#include "support/random.hpp"
#include "synthetic/shot.hpp"

namespace lktrack::test {

using namespace geometry;
namespace {

/// Every fourth pair is a wrong match.
std::vector<RayPair> rays_of(const std::vector<Vec3d>& points, const SE3d& b_from_a) {
  std::vector<RayPair> pairs;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3d in_b = b_from_a * points[i % 4 == 3 ? i / 2 : i];
    pairs.push_back({points[i] / points[i][2], in_b / in_b[2]});
  }
  return pairs;
}

std::vector<Vec3d> scene_ahead() {
  return points_in_box(200, {-3, -2, 4}, {3, 2, 9});
}

}  // namespace

TEST_CASE("triangulation gives the inverse depth, and nothing without a baseline") {
  const Vec3d point{0.5, -1, 4};
  const SE3d b_from_a = Random(1).pose(0.1, 0.5);
  CHECK(triangulate(b_from_a, point / 4.0, b_from_a * point).rho == Approx(0.25));
  CHECK(triangulate({b_from_a.rotation, {}}, point / 4.0, point).information == 0);
}

TEST_CASE("a rotation is fitted despite wrong matches") {
  const SE3d b_from_a = Random(2).pose(0.2, 0);
  CHECK(angle_between(fit_rotation(rays_of(scene_ahead(), b_from_a)).b_from_a, b_from_a.rotation) < 1e-7);
}

TEST_CASE("a motion and a pose are found from rays that point sideways or back") {
  const SE3d b_from_a = Random(4).pose(0.1, 0.5);
  for (const Vec3d& corner : {Vec3d{-3, -2, -9}, Vec3d{4, -2, -2}, Vec3d{-3, -9, -2}}) {
    std::vector<RayPair> pairs;
    std::vector<PointOnRay> matches;
    for (const Vec3d& point : points_in_box(100, corner, corner + Vec3d{5, 4, 4})) {
      pairs.push_back({normalized(point), normalized(b_from_a * point)});
      matches.push_back({point, pairs.back().b});
    }
    const SE3d motion = relative_pose_candidates(pairs, 1e-4).at(0);
    CHECK(angle_between(motion.translation, b_from_a.translation) < 1e-3);
    CHECK(norm(find_absolute_pose(matches, 1e-3).value_or(SE3d()).translation - b_from_a.translation) < 1e-3);
  }
}

TEST_CASE("the true motion is among the candidates, for a cloud and for a plane") {
  Random random(3);
  for (int trial = 0; trial < 10; ++trial) {
    std::vector<Vec3d> points = scene_ahead();
    for (Vec3d& point : points) point[2] = trial % 2 == 0 ? point[2] : 6 + 0.4 * point[0];
    const SE3d b_from_a = random.pose(0.08, 0.5);
    const std::vector<SE3d> motions = relative_pose_candidates(rays_of(points, b_from_a), 1e-3);
    CHECK(std::any_of(motions.begin(), motions.end(), [&](const SE3d& motion) {
      return angle_between(motion.rotation, b_from_a.rotation) < 0.01 &&
             angle_between(motion.translation, b_from_a.translation) < 0.1;
    }));
  }
}

TEST_CASE("an absolute pose is found far from the origin") {
  const SE3d world_from_scene{Random(4).pose(1, 0).rotation, {5000, -300, 900}},
      cam_from_scene = Random(5).pose(0.1, 0.5);
  const std::vector<Vec3d> points = scene_ahead();
  const std::vector<RayPair> pairs = rays_of(points, cam_from_scene);
  std::vector<PointOnRay> matches;
  matches.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    matches.push_back({world_from_scene * points[i], pairs[i].b});
  const std::optional<SE3d> pose = find_absolute_pose(matches, 1e-3);
  REQUIRE(pose);
  CHECK(norm(log(*pose * world_from_scene * inverse(cam_from_scene))) < 1e-3);
}

TEST_CASE("the pose graph takes drift in pose and scale out of a ring") {
  const int cameras = GENERATE(40, 600);  // The larger ring reuses its factors.
  const double share = 40.0 / cameras;
  std::vector<Sim3d> truth, estimate;
  Sim3d drift;
  for (int i = 0; i < cameras; ++i) {
    const double angle = 2 * std::numbers::pi * i / cameras;
    truth.push_back(
        Sim3d::from(inverse(placed({3 * std::sin(angle), 0, 3 * std::cos(angle)}, {0, angle, 0}))));
    estimate.push_back(truth[i] * drift);
    drift = drift * Sim3d{from_rotation_vector(share * Vec3d{0.004, 0.006, 0}), share * Vec3d{0.01, 0, -0.02},
                          1 + share / 100};
  }
  std::vector<PoseGraphEdge> edges;
  for (int a = 0; a < cameras; ++a) {
    const int b = (a + 1) % cameras;
    edges.push_back({a, b, truth[a] * inverse(truth[b]), 0.5});
  }
  optimise_pose_graph(estimate, edges, 0);
  for (int i = 0; i < cameras; ++i) {
    CHECK(norm(log(to_rigid_camera(estimate[i]) * inverse(to_rigid_camera(truth[i])))) < 1e-4);
    CHECK(estimate[i].scale == Approx(1).margin(1e-4));
  }
}

}  // namespace lktrack::test
