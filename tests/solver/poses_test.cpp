#include <catch2/catch.hpp>

#include "fixtures.hpp"

namespace lktrack::test {
namespace {

PoseProblem disturbed_poses(const Shot& shot, FreeMask free) {
  const Footage footage = film(shot);
  Random random(9);
  PoseProblem problem;
  problem.camera = shot.camera;
  for (const Vec3d& point : shot.points) problem.points.push_back({{}, point, 1});
  for (const FrameTracks& frame : footage.frames) {
    problem.frames.push_back({random.pose(0.02, 0.05) * inverse(shot.path(static_cast<double>(frame.frame))),
                              shot.camera.fx,
                              free,
                              static_cast<int>(problem.observations.size()),
                              static_cast<int>(frame.observations.size()),
                              {}});
    for (const Observation& seen : frame.observations) {
      problem.observations.push_back({footage.point_of_track[seen.track_id], seen.x, seen.y});
    }
  }
  return problem;
}

constexpr PoseOptions from_afar{.max_iterations = 30, .initial_loss_scale = 30, .loss_scale = 0.5};

}  // namespace

LKTRACK_SOLVER_TEST(check_increments, "the batched increments turn on the left and add the rest") {
  Random random(10);
  std::vector<SE3d> poses;
  std::vector<MatrixPose<double>> matrices;
  std::vector<Vec6d> steps;
  for (int i = 0; i < 300; ++i) {
    poses.push_back(random.pose(1, 1));
    matrices.push_back({to_matrix3(poses[i].rotation), poses[i].translation});
    steps.push_back(random.vector<6>(i % 3 == 0 ? 0 : std::pow(0.1, i % 10)));
  }
  const std::vector<SE3d> before = poses;
  std::vector<MatrixPose<double>> skewed = matrices;
  for (auto& pose : skewed) pose.rotation[1] += 0.01;
  solver.increment_poses(poses, steps);
  solver.increment_poses(matrices, steps, false);
  solver.increment_poses(skewed, steps, true);
  for (int i = 0; i < 300; ++i) {
    const Vec3d turn = to_rotation_vector(poses[i].rotation / before[i].rotation);
    const Vec3d omega = steps[i].block<3, 1>(0, 0);
    if (norm(omega) < 3) CHECK(norm(turn - omega) < 1e-12);
    CHECK(norm(poses[i].translation - before[i].translation - steps[i].block<3, 1>(3, 0)) < 1e-12);
    CHECK(norm(matrices[i].rotation - to_matrix3(poses[i].rotation)) < 1e-12);
    CHECK(norm(matrices[i].translation - poses[i].translation) < 1e-12);
    CHECK(norm(skewed[i].rotation * transpose(skewed[i].rotation) - Mat3d::identity()) < 1e-12);
    CHECK(norm(skewed[i].rotation - matrices[i].rotation) < 0.02);
  }
  std::vector<double> values{1, 2, 3};
  solver.add_steps(values, std::vector{0.5, -2.0, 0.0});
  CHECK(values == std::vector{1.5, 0.0, 3.0});
}

LKTRACK_SOLVER_TEST(check_refinement,
                    "motion-only refinement finds poses and focal lengths despite outliers") {
  Shot shot = handheld_shot(8, 900);
  shot.camera = barrel_camera;
  shot.outliers = 0.3;
  shot.focal = [](double frame) { return 450 + 4 * frame; };
  PoseProblem problem = disturbed_poses(shot, free_pose | free_own_focal);
  solver.refine_poses(problem, from_afar);
  for (int i = 0; i < shot.frames; ++i) {
    const PoseFrame& frame = problem.frames[i];
    CHECK(norm(log(frame.cam_from_world * shot.path(i))) < 1e-3);
    CHECK(frame.focal == Approx(shot.focal(i)).margin(0.1));
    CHECK(frame.fit.inliers == Approx(0.7 * frame.observation_count).epsilon(0.1));
    CHECK(frame.fit.rotation_sigma < 0.01);
  }
}

LKTRACK_SOLVER_TEST(check_fixed_centre, "refining only the rotation leaves the centre where it is") {
  PoseProblem problem = disturbed_poses(handheld_shot(2, 300), free_rotation);
  const SE3d before = inverse(problem.frames[1].cam_from_world);
  problem.frames[0].observation_count = 0;
  solver.refine_poses(problem, from_afar);
  const SE3d after = inverse(problem.frames[1].cam_from_world);
  CHECK(norm(after.translation - before.translation) < 1e-12);
  CHECK(angle_between(after.rotation, before.rotation) > 1e-3);
  CHECK(std::isinf(problem.frames[0].fit.rotation_sigma));
}

LKTRACK_SOLVER_TEST(check_vague_depth, "points of unknown depth constrain a pose without biasing it") {
  const Shot shot = handheld_shot(4, 600);
  PoseProblem problem = disturbed_poses(shot, free_pose);
  for (std::size_t i = 100; i < problem.points.size(); ++i) {
    problem.points[i].rho = 1.3;
    problem.points[i].rho_sigma = 10;
  }
  solver.refine_poses(problem, from_afar);
  CHECK(norm(log(problem.frames[3].cam_from_world * shot.path(3))) < 1e-4);
}

}  // namespace lktrack::test
