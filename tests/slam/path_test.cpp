#include <catch2/catch.hpp>

#include "camera/projection.hpp"
#include "solving.hpp"
#include "support/skip.hpp"

namespace lktrack::test {
namespace {

void check_exact_path(const Shot& shot, solver::SolverKind kind = solver::SolverKind::cpu) {
  const Solution solution = solve(shot, calibrated(shot), kind);
  REQUIRE(solution.segments.size() == 1);
  CHECK(count_solved(solution) == shot.frames);
  CHECK(error_of(solution, shot).rotation_deg < 0.01);
  CHECK(error_of(solution, shot).ate_percent < 0.01);
}

}  // namespace

TEST_CASE("a noise-free shot is recovered through every camera model") {
  Shot shot = handheld_shot(40, 400);
  shot.max_track_length = 25;
  for (const Camera& camera : every_kind_of_camera) {
    shot.camera = camera;
    check_exact_path(shot);
  }
}

TEST_CASE("a plane, forward motion and a pair of frames are recovered") {
  Shot shot = handheld_shot(40, 400);
  SECTION("a slanted plane") {
    for (Vec3d& point : shot.points) point[2] = 5 + 0.3 * point[0] - 0.4 * point[1];
  }
  SECTION("straight ahead") {
    shot.points = points_in_box(900, {-6, -3, 2}, {6, 3, 25});
    shot.path = [](double frame) { return placed({0, 0, 0.25 * frame}, {}); };
  }
  SECTION("two frames") {
    shot.frames = 2;
    shot.path = [](double frame) { return placed({0.5 * frame, 0, 0.1 * frame}, {0, -0.05 * frame, 0}); };
  }
  check_exact_path(shot);
}

TEST_CASE("landmarks project onto their tracks") {
  const Shot shot = handheld_shot(30, 300);
  const Footage footage = film(shot);
  const Solution solution = solve(footage.frames, calibrated(shot));
  REQUIRE(solution.landmarks.size() > 150);
  const SE3d cam_from_world = inverse(solution.frames[20].world_from_camera);
  for (const SolvedLandmark& landmark : solution.landmarks) {
    for (const Observation& seen : footage.frames[20].observations) {
      if (seen.track_id != landmark.track_ids[0]) continue;
      CHECK(norm(project(shot.camera, cam_from_world * landmark.position) - Vec2d{seen.x, seen.y}) < 0.01);
    }
  }
  CHECK(norm(log(solution.frames[0].world_from_camera)) < 1e-12);
}

TEST_CASE("noise, wrong matches and a moving object do not drag the camera") {
  Shot shot = handheld_shot(60, 500);
  shot.noise = 0.2;
  shot.outliers = 0.03;
  shot.moving_points = 150;
  shot.velocity = {-0.01, 0.012, 0};
  for (const Vec3d& point : points_in_box(150, {0, -1, 2.5}, {1.5, 0.5, 3.5}, 2))
    shot.points.push_back(point);
  const Solution solution = solve(shot, calibrated(shot));
  CHECK(count_solved(solution) == shot.frames);
  CHECK(error_of(solution, shot).ate_percent < 0.1);
  CHECK(error_of(solution, shot).rotation_deg < 0.03);
}

TEST_CASE("frames without tracks are lost, and a new segment follows") {
  Shot shot = handheld_shot(70, 400);
  shot.is_black = [](int frame) { return frame >= 30 && frame < 40; };
  CameraSetup options = calibrated(shot);
  options.close_loops = false;
  const Solution solution = solve(shot, options);
  REQUIRE(solution.segments.size() == 2);
  REQUIRE(solution.losses.size() == 1);
  CHECK(solution.losses[0].first_frame == 30);
  CHECK(solution.losses[0].last_frame == 39);
  CHECK(error_of(solution, shot, 1).ate_percent < 0.01);
}

TEST_CASE("tracks that are pure noise give no pose") {
  Shot shot = handheld_shot(30, 300);
  shot.outliers = 1;
  CHECK(count_solved(solve(shot, uncalibrated(shot))) == 0);
}

TEST_CASE("clips of no frame and of one frame are not solved") {
  Shot shot = handheld_shot(1, 300);
  CHECK(solve(shot, calibrated(shot)).losses.size() == 1);
  CHECK(solve(std::vector<FrameTracks>{}, calibrated(shot)).frames.empty());
}

TEST_CASE("CUDA solves a shot as the CPU does", "[gpu]") {
  if (const solver::CudaDevices devices = solver::list_cuda_devices(); devices.usable.empty())
    skip(devices.why_none.c_str());
  Shot shot = handheld_shot(60, 500);
  check_exact_path(shot, solver::SolverKind::cuda);
  shot.noise = 0.2;
  shot.camera = plain_camera(450);
  const Solution cpu = solve(shot, uncalibrated(shot)),
                 cuda = solve(shot, uncalibrated(shot), solver::SolverKind::cuda);
  for (int frame = 0; frame < shot.frames; ++frame) {
    CHECK(norm(log(cuda.frames[frame].world_from_camera * inverse(cpu.frames[frame].world_from_camera))) <
          1e-4);
    CHECK(cuda.frames[frame].focal == Approx(cpu.frames[frame].focal).epsilon(1e-4));
  }
}

}  // namespace lktrack::test
