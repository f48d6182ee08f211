#include <catch2/catch.hpp>

#include "rig_fixtures.hpp"

namespace lktrack::test {
namespace {

using scene::world_reference;

const SE3d mounting = placed({0.1, -0.3, 0.05}, {0.3, 1.2, -0.5});

/// Frames that see nothing, of which the first is fixed.
BundleProblem blind_frames(int count, unsigned seed) {
  Random random(seed);
  BundleProblem problem;
  problem.intrinsics.camera = pinhole_camera;
  problem.frames.push_back({{}, {}, 0});
  while (std::ssize(problem.frames) < count) problem.frames.push_back({random.pose(0.3, 1), {}, free_pose});
  return problem;
}

}  // namespace

LKTRACK_SOLVER_TEST(check_gps, "an antenna's positions give one camera's path its place, heading and size") {
  const BundleProblem truth = true_bundle(handheld_shot(10, 300));
  BundleProblem start = disturbed(scaled(truth, 0.8));
  for (int frame = 0; frame < 10; ++frame) {
    start.frames[frame].cam_from_world =
        start.frames[frame].cam_from_world * placed({0.3, 0.1, -0.2}, {0.05, -0.1, 0.1});
    start.frames[frame].free = free_pose;
    PosePrior prior =
        scene::position_prior(frame, inverse(truth.frames[frame].cam_from_world) * mounting.translation, 1e5);
    prior.body_from_sensor = mounting;
    start.priors.push_back(prior);
  }
  for (const LinearSolver linear_solver : linear_solvers) {
    BundleProblem problem = start;
    solver.adjust(problem, to_convergence(linear_solver));
    CHECK(largest_pose_error(problem, truth) < 1e-4);
  }
}

LKTRACK_SOLVER_TEST(check_prior_weights,
                    "priors that disagree meet at their weighted mean, unless one is an outlier") {
  BundleProblem problem = blind_frames(2, 1);
  problem.priors = {scene::position_prior(1, {1, 0, 0}, 3), scene::position_prior(1, {1, 4, 0}, 1),
                    scene::rotation_prior(1, world_reference, from_rotation_vector(Vec3d{0, 0, 0.1}), 1),
                    scene::rotation_prior(1, world_reference, from_rotation_vector(Vec3d{0, 0, 0.6}), 4)};
  const BundleStats stats = solver.adjust(problem, to_convergence(LinearSolver::dense));
  const SE3d solved = inverse(problem.frames[1].cam_from_world);
  CHECK(norm(solved.translation - Vec3d{1, 1, 0}) < 1e-5);
  CHECK(norm(to_rotation_vector(solved.rotation) - Vec3d{0, 0, 0.5}) < 1e-5);
  CHECK(stats.final_cost == Approx((3 * 1 + 1 * 9 + 1 * 0.16 + 4 * 0.01) / 2));

  problem.priors[1].loss_scale = 0.1;
  solver.adjust(problem, to_convergence(LinearSolver::dense));
  CHECK(norm(centre_of(problem.frames[1].cam_from_world) - Vec3d{1, 0, 0}) < 2e-3);
}

LKTRACK_SOLVER_TEST(check_gyro, "a gyro's turns orient frames that see nothing, and leave their centres") {
  const BundleProblem truth = blind_frames(5, 1), start = blind_frames(5, 2);
  BundleProblem problem = start;
  for (int frame = 1; frame < 5; ++frame) {
    const Quaterniond turn = true_prior(truth, frame, frame - 1, mounting).reference_from_sensor.rotation;
    problem.priors.push_back(scene::rotation_prior(frame, frame - 1, turn, 1e4));
    problem.priors.back().body_from_sensor = mounting;
  }
  solver.adjust(problem, to_convergence(LinearSolver::dense));
  for (int frame = 0; frame < 5; ++frame) {
    const SE3d& solved = problem.frames[frame].cam_from_world;
    CHECK(angle_between(solved.rotation, truth.frames[frame].cam_from_world.rotation) < 1e-8);
    CHECK(norm(centre_of(solved) - centre_of(start.frames[frame].cam_from_world)) < 1e-12);
  }
}

LKTRACK_SOLVER_TEST(check_bridge, "a prior between poses joins two stretches that share no point") {
  const BundleProblem truth = true_bundle(
      walk_in_room(stereo_cameras(), 20, 900),
      [](int point, const BundleObservation& seen) { return (point / 6 % 2 == 0) == (seen.frame < 10); });
  for (const auto& [frame, reference] : {std::pair{18, 1}, {1, 18}, {15, 0}}) {
    for (const LinearSolver linear_solver : linear_solvers) {
      CAPTURE(frame, reference, linear_solver);
      BundleProblem problem = truth;
      for (int later = 10; later < 20; ++later) {
        SE3d& pose = problem.frames[later].cam_from_world;
        pose = pose * placed({0.02, 0.01, -0.02}, {0.01, 0.02, 0});
      }
      problem.priors.push_back(true_prior(truth, frame, reference, mounting));
      problem.priors.back().information *= 1e4;
      // Few steps, which is enough only if the two ends' coupling is in the system.
      solver.adjust(problem, {.max_iterations = 4,
                              .initial_damping = 1e-10,
                              .linear_solver = linear_solver,
                              .max_pcg_iterations = 1000,
                              .pcg_tolerance = 1e-10});
      CHECK(largest_pose_error(problem, truth) < 1e-5);
    }
  }
}

LKTRACK_SOLVER_TEST(check_prior_freedom, "a prior moves only what is free") {
  const BundleProblem truth = blind_frames(2, 1), start = blind_frames(2, 2);
  BundleProblem problem = start;
  problem.frames[1].free = free_rotation;
  problem.priors = {true_prior(truth, 1, world_reference, {}), scene::position_prior(0, {1, 2, 3}, 1)};
  solver.adjust(problem, to_convergence(LinearSolver::dense));
  const SE3d& solved = problem.frames[1].cam_from_world;
  CHECK(angle_between(solved.rotation, truth.frames[1].cam_from_world.rotation) < 1e-6);
  CHECK(norm(centre_of(solved) - centre_of(start.frames[1].cam_from_world)) < 1e-12);
  CHECK(norm(log(problem.frames[0].cam_from_world)) == 0);
}

LKTRACK_SOLVER_TEST(check_prior_frames, "a prior on frames that are not there is refused") {
  for (const auto& [frame, reference] : {std::pair{2, world_reference}, {-1, 0}, {0, 2}, {1, 1}}) {
    BundleProblem problem = blind_frames(2, 1);
    problem.priors.push_back(scene::rotation_prior(frame, reference, {}, 1));
    CHECK_THROWS_AS(solver.adjust(problem, {}), std::invalid_argument);
  }
}

}  // namespace lktrack::test
