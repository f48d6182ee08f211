#include <catch2/catch.hpp>

#include "fixtures.hpp"

namespace lktrack::test {
namespace {

constexpr BundleOptions thorough{.max_iterations = 40, .tolerance = 1e-10, .pcg_tolerance = 1e-8};
constexpr FreeMask all_but_readout = bit(readout_time) - 1;

BundleOptions solving_with(LinearSolver linear_solver, double loss_scale = 0) {
  BundleOptions options = thorough;
  options.linear_solver = linear_solver;
  options.loss_scale = loss_scale;
  return options;
}

/// A lap that ends where it began, so that the reduced system has a band and a corner.
BundleProblem noisy_lap(FreeMask intrinsics, FreeMask lens) {
  Shot shot;
  shot.camera = barrel_camera;
  shot.frames = 40;
  shot.noise = 0.3;
  shot.points = points_on_walls(1200, {-5, -2, -5}, {5, 2, 5});
  shot.path = [](double frame) {
    const double angle = frame * 0.157;
    return placed({2 * std::sin(angle), 0.3 * std::sin(3 * angle), 2 * std::cos(angle)},
                  {0.1 * std::sin(frame), angle, 0});
  };
  BundleProblem problem = disturbed(true_bundle(shot));
  problem.intrinsics.free = intrinsics;
  problem.own_focal_weight = 1e-3;
  for (BundleFrame& frame : problem.frames) frame.free |= lens;
  return problem;
}

}  // namespace

LKTRACK_SOLVER_TEST(check_exact, "bundle adjustment recovers a noise-free scene with every camera model") {
  for (const Camera& camera : every_kind_of_camera) {
    Shot shot = handheld_shot(8, 300);
    shot.camera = camera;
    const BundleProblem truth = true_bundle(shot);
    BundleProblem problem = disturbed(truth);
    const BundleStats stats = solver.adjust(problem, thorough);
    CHECK(stats.final_cost < 1e-8 * stats.initial_cost);
    CHECK(*std::max_element(stats.errors.begin(), stats.errors.end()) < 1e-3);
    CHECK(pose_difference(problem, truth).rotation_deg < 1e-4);
    CHECK(pose_difference(problem, truth).ate_percent < 1e-3);
    // The points came back relative to their anchors' new poses.
    CHECK(solver.adjust(problem, {.max_iterations = 0}).initial_cost ==
          Approx(stats.final_cost).epsilon(1e-3));
  }
}

LKTRACK_SOLVER_TEST(check_robust, "the robust loss ignores outliers and reports them") {
  Shot shot = handheld_shot(12, 400);
  shot.outliers = 0.1;
  const BundleProblem truth = true_bundle(shot);
  BundleProblem problem = disturbed(truth);
  const BundleStats stats = solver.adjust(problem, solving_with(LinearSolver::dense, 0.5));
  CHECK(pose_difference(problem, truth).rotation_deg < 0.01);
  const auto far =
      std::count_if(stats.errors.begin(), stats.errors.end(), [](float error) { return error > 2; });
  CHECK(static_cast<double>(far) / stats.errors.size() == Approx(0.1).margin(0.03));
}

LKTRACK_SOLVER_TEST(check_shared, "shared intrinsics and the readout time are recovered") {
  Shot shot = handheld_shot(12, 400);
  shot.camera = barrel_camera;
  BundleProblem problem = disturbed(true_bundle(shot));
  Random random(12);
  for (BundleObservation& seen : problem.observations) {
    seen.slip_x = random.normal(50);
    seen.slip_y = random.normal(50);
    seen.x += 0.02F * seen.slip_x;
    seen.y += 0.02F * seen.slip_y;
  }
  const IntrinsicVector truth = intrinsic_values(shot.camera, 0.02);
  problem.intrinsics.camera =
      with_intrinsics(shot.camera, truth + IntrinsicVector{25, 0.05, -0.02, 4, -4, 0});
  problem.intrinsics.free = all_but_readout | bit(readout_time);
  solver.adjust(problem, thorough);
  CHECK(norm(intrinsic_values(problem.intrinsics.camera, problem.intrinsics.readout) - truth) < 1e-2);
  CHECK(problem.intrinsics.readout == Approx(0.02));
}

LKTRACK_SOLVER_TEST(check_aspect, "a squeeze of 1.33 is recovered as the pixel aspect") {
  Shot shot = handheld_shot(12, 400);
  shot.camera = centred_camera(640, 480, 400, 1.33);
  BundleProblem start = disturbed(true_bundle(shot));
  start.intrinsics.camera = centred_camera(640, 480, 450);
  start.intrinsics.free = bit(focal_length) | bit(pixel_aspect);
  for (const LinearSolver linear_solver : {LinearSolver::dense, LinearSolver::pcg}) {
    BundleProblem problem = start;
    solver.adjust(problem, solving_with(linear_solver));
    CHECK(problem.intrinsics.camera.fx == Approx(400));
    CHECK(problem.intrinsics.camera.fy == Approx(400 * 1.33));
  }
  start.intrinsics.prior[pixel_aspect] = 1.2;
  start.intrinsics.prior_weight[pixel_aspect] = 1e14;
  solver.adjust(start, thorough);
  CHECK(start.intrinsics.camera.fy / start.intrinsics.camera.fx == Approx(1.2));
}

LKTRACK_SOLVER_TEST(check_aspect_information,
                    "the pixel aspect has information only where the camera turns") {
  const auto information = [&](const Shot& shot, FreeMask free) {
    BundleProblem problem = true_bundle(shot);
    problem.intrinsics.free = free;
    return solver.adjust(problem, {.max_iterations = 0, .intrinsics_information = true})
        .intrinsics_information(pixel_aspect, pixel_aspect);
  };
  Shot shot = handheld_shot(10, 400);
  CHECK(1 / std::sqrt(information(shot, bit(pixel_aspect))) < 0.01);
  CHECK(information(shot, bit(focal_length)) == 1);
  shot.path = [](double frame) { return placed({0.2 * frame, 0, 0.05 * frame}, {}); };
  CHECK(1 / std::sqrt(information(shot, bit(pixel_aspect))) > 1);
}

LKTRACK_SOLVER_TEST(check_own_focal, "each frame's own focal length is recovered") {
  Shot shot = handheld_shot(10, 400);
  shot.focal = [](double frame) { return 500 + 8 * frame; };
  BundleProblem problem = disturbed(true_bundle(shot));
  for (BundleFrame& frame : problem.frames) frame = {frame.cam_from_world, {}, frame.free | free_own_focal};
  solver.adjust(problem, thorough);
  for (int frame = 0; frame < shot.frames; ++frame) {
    CHECK(shot.camera.fx + problem.frames[frame].lens[0] == Approx(shot.focal(frame)).margin(0.01));
  }
}

LKTRACK_SOLVER_TEST(check_information, "the focal length has information only where the camera turns") {
  const auto focal_sigma = [&](const Shot& shot) {
    BundleProblem problem = true_bundle(shot);
    problem.intrinsics.free = bit(focal_length);
    return 1 / std::sqrt(solver.adjust(problem, {.max_iterations = 0, .intrinsics_information = true})
                             .intrinsics_information(focal_length, focal_length));
  };
  Shot shot = handheld_shot(10, 400);
  CHECK(focal_sigma(shot) < 5);
  shot.path = [](double frame) { return placed({0.2 * frame, 0, 0.05 * frame}, {}); };
  CHECK(focal_sigma(shot) > 500);
}

LKTRACK_SOLVER_TEST(check_single_precision, "products in single precision lead to the same answer as soon") {
  for (const auto& [intrinsics, lens] :
       {std::pair<FreeMask, FreeMask>{0, 0}, {all_but_readout, 0}, {bit(radial_k1), free_own_focal}}) {
    CAPTURE(intrinsics, lens);
    BundleProblem expected = noisy_lap(intrinsics, lens), problem = expected;
    BundleOptions options{.max_iterations = 6, .loss_scale = 1, .tolerance = 0};
    const double cost = solver.adjust(expected, options).final_cost;
    options.single_precision = true;
    CHECK(solver.adjust(problem, options).final_cost == Approx(cost).epsilon(1e-5));
    CHECK(pose_difference(problem, expected).rotation_deg < 1e-3);
    CHECK(pose_difference(problem, expected).ate_percent < 1e-3);
  }
}

LKTRACK_SOLVER_TEST(check_agreement, "dense and PCG reach the CPU's answer, and repeat themselves exactly") {
  for (const auto& [intrinsics, lens] :
       {std::pair<FreeMask, FreeMask>{0, 0}, {all_but_readout, 0}, {bit(radial_k1), free_own_focal}}) {
    const BundleProblem start = noisy_lap(intrinsics, lens);
    BundleProblem expected = start;
    const double cost =
        make_solver(SolverKind::cpu)->adjust(expected, solving_with(LinearSolver::dense, 2)).final_cost;
    for (const LinearSolver linear_solver : {LinearSolver::dense, LinearSolver::pcg}) {
      CAPTURE(intrinsics, lens, linear_solver);
      BundleProblem first = start, second = start;
      const BundleStats stats = solver.adjust(first, solving_with(linear_solver, 2));
      CHECK(stats.used_pcg == (linear_solver == LinearSolver::pcg));
      CHECK(stats.final_cost == Approx(cost).epsilon(1e-6));
      CHECK(pose_difference(first, expected).rotation_deg < 1e-3);
      CHECK(solver.adjust(second, solving_with(linear_solver, 2)).errors == stats.errors);
    }
  }
}

LKTRACK_SOLVER_TEST(check_degenerate, "problems with nothing to solve come back unchanged") {
  BundleProblem empty;
  empty.intrinsics.camera = pinhole_camera;
  CHECK(solver.adjust(empty, thorough).final_cost == 0);

  BundleProblem problem = disturbed(true_bundle(handheld_shot(4, 100)));
  for (BundleFrame& frame : problem.frames) frame.free = 0;
  problem.frames.push_back({placed({1, 2, 3}, {0.1, 0, 0}), {}, free_pose});  // It sees no point.
  const BundleProblem before = problem;
  const BundleStats stats = solver.adjust(problem, thorough);
  CHECK(stats.final_cost < stats.initial_cost);
  CHECK(pose_difference(problem, before).rotation_deg < 1e-9);
}

}  // namespace lktrack::test
