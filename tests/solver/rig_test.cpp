#include <catch2/catch.hpp>

#include "rig_fixtures.hpp"

namespace lktrack::test {
namespace {

const std::array all_round_cameras{wide_fisheye_camera, equirectangular_camera(2000, 1000)};

/// The poses that refinement finds from a poor guess, using the observations that `keep` takes.
template <class Keep>
void check_refined_poses(Solver& solver, const RigShot& shot, bool sees_behind, Keep keep) {
  Random random(16);
  PoseProblem problem;
  problem.camera = shot.cameras[0].camera;
  problem.other_cameras.assign(shot.cameras.begin() + 1, shot.cameras.end());
  problem.sees_behind = sees_behind;
  const auto tracks = observations_of(shot);
  const Vec3d origin{0.5, -1, 0.2};
  for (const Vec3d& point : shot.points) problem.points.push_back({origin, (point - origin) / 4, 0.25});
  for (int frame = 0; frame < std::ssize(shot.body_from_world); ++frame) {
    const int first = static_cast<int>(problem.observations.size());
    for (int point = 0; point < std::ssize(tracks); ++point) {
      for (const BundleObservation& seen : tracks[point]) {
        if (seen.frame == frame && keep(shot.body_from_world[frame] * shot.points[point], seen))
          problem.observations.push_back({point, seen.x, seen.y, seen.camera});
      }
    }
    problem.frames.push_back({random.pose(0.02, 0.05) * shot.body_from_world[frame],
                              problem.camera.fx,
                              free_pose,
                              first,
                              static_cast<int>(problem.observations.size()) - first,
                              {}});
  }
  solver.refine_poses(problem, {.max_iterations = 30, .initial_loss_scale = 30, .tolerance = 1e-5});
  for (std::size_t i = 0; i < problem.frames.size(); ++i) {
    CHECK(norm(log(problem.frames[i].cam_from_world * inverse(shot.body_from_world[i]))) < 1e-5);
    CHECK(problem.frames[i].fit.inliers == problem.frames[i].observation_count);
  }
}

}  // namespace

LKTRACK_SOLVER_TEST(check_stereo_scale, "a stereo rig gives a scene its true size") {
  const BundleProblem truth = true_bundle(walk_in_room(stereo_cameras(), 8, 900));
  for (const LinearSolver linear_solver : linear_solvers) {
    BundleProblem problem = disturbed(scaled(truth, 1.4));
    solver.adjust(problem, to_convergence(linear_solver));
    CHECK(largest_pose_error(problem, truth) < 1e-5);
  }
}

// With a term of the Schur complement missing, the steps still lead downhill, but no longer in one.
LKTRACK_SOLVER_TEST(check_rig_step, "near the optimum, one step on a rig removes nearly all of the cost") {
  RigShot shot = walk_in_room(stereo_cameras(), 6, 900);
  shot.cameras.push_back({fisheye_camera, inverse(placed({0, 0.2, 0}, {0, 0.4, 0}))});
  for (const LinearSolver linear_solver : linear_solvers) {
    BundleProblem problem = true_bundle(shot);
    Random random(17);
    for (BundleFrame& frame : problem.frames) {
      if (frame.free != 0) frame.cam_from_world = random.pose(3e-4, 1e-3) * frame.cam_from_world;
    }
    const BundleStats stats = solver.adjust(problem, {.max_iterations = 1,
                                                      .initial_damping = 1e-10,
                                                      .linear_solver = linear_solver,
                                                      .pcg_tolerance = 1e-10});
    CHECK(stats.final_cost < 1e-5 * stats.initial_cost);
  }
}

LKTRACK_SOLVER_TEST(check_sequences,
                    "two sequences with different cameras and shutters are adjusted together") {
  const RigShot shot = walk_in_room({{pinhole_camera, {}}, {fisheye_camera, {}, 0.02}}, 12, 900);
  const BundleProblem truth = true_bundle(shot, [](int /*point*/, const BundleObservation& seen) {
    return seen.camera == (seen.frame < 6 ? 0 : 1);
  });
  BundleProblem problem = disturbed(truth);
  Random random(18);
  for (BundleObservation& seen : problem.observations) {
    seen.slip_x = static_cast<float>(random.normal(50));
    seen.x += (seen.camera == 0 ? 0.01F : 0.02F) * seen.slip_x;
  }
  problem.intrinsics.camera = with_focal(pinhole_camera, 500);
  problem.intrinsics.free = bit(focal_length) | bit(readout_time);
  const BundleStats stats = solver.adjust(problem, to_convergence(LinearSolver::dense));
  CHECK(*std::max_element(stats.errors.begin(), stats.errors.end()) < 1e-3);
  CHECK(pose_difference(problem, truth).ate_percent < 1e-3);
  CHECK(problem.intrinsics.camera.fx == Approx(pinhole_camera.fx));
  CHECK(problem.intrinsics.readout == Approx(0.01));
}

LKTRACK_SOLVER_TEST(check_all_round, "points beside and behind a wide fisheye or a 360 camera fix its path") {
  for (const Camera& camera : all_round_cameras) {
    CAPTURE(camera.model);
    const RigShot shot = walk_in_room({{camera, {}}}, 8, 900);
    const BundleProblem truth = true_bundle(shot, [&](int point, const BundleObservation& seen) {
      return (shot.body_from_world[seen.frame] * shot.points[point])[2] < 0.02;
    });
    BundleProblem problem = disturbed(truth);
    const BundleStats stats = solver.adjust(problem, to_convergence(LinearSolver::dense, 2));
    CHECK(*std::max_element(stats.errors.begin(), stats.errors.end()) < 1e-3);
    CHECK(pose_difference(problem, truth).rotation_deg < 1e-4);
    CHECK(pose_difference(problem, truth).ate_percent < 1e-3);
    for (std::size_t i = 0; i < truth.points.size(); ++i) {
      REQUIRE(norm(problem.points[i].bearing - truth.points[i].bearing) < 1e-4);
    }
  }
}

LKTRACK_SOLVER_TEST(check_axis_bearings, "a bearing along any axis can move, also at infinity") {
  const Camera camera = equirectangular_camera(2000, 1000);
  for (const Vec3d& start : {Vec3d{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, -1}}) {
    const Vec3d truth = normalized(start + Vec3d{0.01, -0.02, 0.015});
    Vec2d pixel;
    project_bearing(camera, truth, pixel);
    BundleProblem problem;
    problem.intrinsics.camera = camera;
    problem.frames.push_back({{}, {}, 0});
    problem.observations.push_back({0, static_cast<float>(pixel[0]), static_cast<float>(pixel[1])});
    problem.close_point({start, 0});
    solver.adjust(problem, to_convergence(LinearSolver::dense, 2));
    CHECK(norm(problem.points[0].bearing - truth) < 1e-6);
    CHECK(problem.points[0].inverse_depth == 0);
  }
}

LKTRACK_SOLVER_TEST(
    check_general_agreement,
    "with a rig and priors, dense and PCG reach the CPU's answer and repeat themselves exactly") {
  // Enough pairs of frames that CUDA gives each a warp, where the other tests' get a block.
  RigShot shot = walk_in_room(stereo_cameras(), 40, 240);
  shot.noise = 0.3;
  const BundleProblem truth = true_bundle(shot);
  for (const FreeMask lens : {FreeMask{0}, free_own_focal}) {
    BundleProblem start = disturbed(truth);
    start.intrinsics.free = bit(radial_k1) | bit(pixel_aspect);
    start.intrinsics.camera.model = CameraModel::opencv;
    start.own_focal_weight = 1e-3;
    for (BundleFrame& frame : start.frames) frame.free |= lens;
    for (int frame = 1; frame < 40; ++frame) start.priors.push_back(true_prior(truth, frame, frame - 1, {}));
    BundleProblem expected = start;
    const double cost =
        make_solver(SolverKind::cpu)->adjust(expected, to_convergence(LinearSolver::dense, 2)).final_cost;
    CHECK(largest_pose_error(expected, truth) < 0.02);
    for (const LinearSolver linear_solver : linear_solvers) {
      CAPTURE(lens, linear_solver);
      BundleProblem first = start, second = start;
      const BundleStats stats = solver.adjust(first, to_convergence(linear_solver, 2));
      CHECK(stats.final_cost == Approx(cost).epsilon(1e-6));
      CHECK(largest_pose_error(first, expected) < 1e-4);
      CHECK(solver.adjust(second, to_convergence(linear_solver, 2)).errors == stats.errors);
    }
  }
}

LKTRACK_SOLVER_TEST(check_rig_poses, "motion-only refinement poses a rig from any of its cameras") {
  RigShot shot = walk_in_room(stereo_cameras(), 4, 600);
  shot.cameras.push_back({pinhole_camera, inverse(placed({0, 0.1, -0.4}, {0, 3, 0}))});
  check_refined_poses(solver, shot, false, [](const Vec3d& /*local*/, const BundleObservation& seen) {
    return seen.frame == 3 || seen.camera == seen.frame;
  });
}

LKTRACK_SOLVER_TEST(check_poses_from_behind, "motion-only refinement takes points behind the camera") {
  for (const Camera& camera : all_round_cameras) {
    check_refined_poses(solver, walk_in_room({{camera, {}}}, 3, 600), camera.model == CameraModel::fisheye,
                        [](const Vec3d& local, const BundleObservation& /*seen*/) { return local[2] < 0; });
  }
}

LKTRACK_SOLVER_TEST(check_missing_camera, "an observation through a camera that is not there is refused") {
  BundleProblem bundle = true_bundle(walk_in_room(stereo_cameras(), 3, 100));
  bundle.other_cameras.clear();
  CHECK_THROWS_AS(solver.adjust(bundle, {}), std::invalid_argument);
  PoseProblem poses;
  poses.observations.push_back({0, 0, 0, -1});
  CHECK_THROWS_AS(solver.refine_poses(poses, {}), std::invalid_argument);
}

}  // namespace lktrack::test
