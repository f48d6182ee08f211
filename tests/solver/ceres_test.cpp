#include <catch2/catch.hpp>

#include "bal.hpp"
#include "fixtures.hpp"

namespace lktrack::test {

LKTRACK_SOLVER_TEST(check_against_ceres, "a problem with a lens for each frame ends at Ceres's cost") {
  Shot shot = handheld_shot(10, 300);
  shot.camera = {CameraModel::opencv, 640, 480, 500, 500, 320, 240, {-0.1, 0.02}};
  shot.noise = 0.5;
  const Footage footage = film(shot);
  Random random(13);
  BalProblem bal;
  for (const Vec3d& point : shot.points)
    bal.points.push_back({point[0], point[1], point[2] + random.normal(0.05)});
  std::vector<int> views(shot.points.size());
  for (int frame = 0; frame < shot.frames; ++frame) {
    const SE3d pose = SE3d{{0, 1, 0, 0}, {}} * random.pose(0.003, 0.01) * inverse(shot.path(frame));
    const Vec3d r = to_rotation_vector(pose.rotation), t = pose.translation;
    bal.cameras.push_back({r[0], r[1], r[2], t[0], t[1], t[2], 510, -0.08, 0});
    for (const Observation& seen : footage.frames[frame].observations) {
      bal.measurements.push_back({frame, footage.point_of_track[seen.track_id], seen.x - 320, 240 - seen.y});
      ++views[bal.measurements.back().point];
    }
  }
  std::erase_if(bal.measurements, [&](const auto& seen) { return views[seen.point] < 3; });

  const double expected = solve_with_ceres(bal).final_cost;
  for (const LinearSolver linear_solver : {LinearSolver::dense, LinearSolver::pcg}) {
    BundleProblem problem = to_bundle(bal);
    const BundleStats stats = solver.adjust(problem, {.max_iterations = 50, .linear_solver = linear_solver});
    CHECK(stats.final_cost == Approx(expected).epsilon(1e-4));
  }
}

}  // namespace lktrack::test
