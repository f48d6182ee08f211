#include <catch2/catch.hpp>

#include "solving.hpp"

namespace lktrack::test {
namespace {

Shot shot_in_room(int frames, Path path) {
  Shot shot;
  shot.camera = plain_camera(450);
  shot.points = points_on_walls(3000, {-4, -2, -4}, {5, 2, 5});
  shot.frames = frames;
  shot.path = std::move(path);
  shot.noise = 0.15;
  return shot;
}

bool shares_centre(const Solution& solution, int first, int last) {
  return std::all_of(solution.frames.begin() + first, solution.frames.begin() + last + 1,
                     [&](const FramePose& pose) {
                       return norm(pose.world_from_camera.translation -
                                   solution.frames[first].world_from_camera.translation) == 0;
                     });
}

}  // namespace

TEST_CASE("a fixed camera is static, whatever walks past it") {
  Shot shot = shot_in_room(60, [](double /*frame*/) { return SE3d{}; });
  shot.moving_points = 150;
  shot.velocity = {0.02, 0, 0};
  for (const Vec3d& point : points_in_box(150, {-1, -1, 2}, {0, 1, 3}, 2)) shot.points.push_back(point);
  const Solution solution = solve(shot, uncalibrated(shot));
  CHECK(has_motion(solution, 0, 59, Motion::stationary));
  CHECK(norm(log(solution.frames[59].world_from_camera)) < 1e-12);
  CHECK(solution.segments.at(0).calibration.focal == Provenance::assumed);
  CHECK(solution.landmarks.empty());
}

TEST_CASE("a tripod pan is a rotation with no translation at all, and shows its lens") {
  Shot shot = shot_in_room(80, [](double frame) {
    return placed({}, {0.15 * std::sin(frame / 12), 0.025 * frame, 0});
  });
  shot.camera = plain_camera(400, CameraModel::opencv, -0.12, 0.02);
  const Solution solution = solve(shot, uncalibrated(shot));
  CHECK(has_motion(solution, 0, 79, Motion::rotation));
  CHECK(shares_centre(solution, 0, 79));
  CHECK(error_of(solution, shot).rotation_deg < 0.05);
  CHECK(solution.frames[0].focal == Approx(400).epsilon(0.003));
}

TEST_CASE("a clip passes from standing to walking to panning and on, and keeps its scale") {
  const Shot shot = shot_in_room(190, [](double frame) {
    const double walked = eased(frame, 30, 80), panned = eased(frame, 85, 135),
                 walked_on = eased(frame, 140, 190);
    return placed({1.5 * walked, 0.2 * walked_on, 0.3 * walked - 1.2 * walked_on}, {0, 0.7 * panned, 0});
  });
  const Solution solution = solve(shot, calibrated(shot));
  REQUIRE(solution.segments.size() == 1);
  CHECK(has_motion(solution, 0, 27, Motion::stationary));
  CHECK(has_motion(solution, 35, 75, Motion::free));
  CHECK(has_motion(solution, 90, 130, Motion::rotation));
  CHECK(shares_centre(solution, 90, 130));
  CHECK(has_motion(solution, 145, 185, Motion::free));
  CHECK(error_of(solution, shot).ate_percent < 0.1);
  CHECK(solution.warnings.empty());
}

TEST_CASE("a pan to a wholly new view warns that the scale is not carried") {
  const Shot shot = shot_in_room(170, [](double frame) {
    return placed({eased(frame, 0, 40), 0, 1.2 * eased(frame, 130, 170)},
                  {0, 2.0 * eased(frame, 40, 130), 0});
  });
  CameraSetup options = calibrated(shot);
  const Solution solution = solve(shot, options);
  CHECK(has_motion(solution, 50, 120, Motion::rotation));
  CHECK(error_of(solution, shot).rotation_deg < 0.1);
  CHECK(warns_of(solution, "carry the scale"));
}

TEST_CASE("a camera that barely moves gets a warning") {
  Shot shot = shot_in_room(40, [](double frame) {
    return placed({0.0018 * frame, 0, 0}, {0, 0.002 * frame, 0});
  });
  shot.points = points_in_box(600, {-5, -3, 2}, {5, 3, 8});
  SECTION("precise tracks show the translation") {
    shot.noise = GENERATE(0.05, 0.4);
    const Solution solution = solve(shot, calibrated(shot));
    CHECK(has_motion(solution, 0, 39, Motion::free));
    CHECK(warns_of(solution, "parallax is weak"));
  }
  SECTION("noisy tracks cannot") {
    shot.noise = 0.9;
    const Solution solution = solve(shot, calibrated(shot));
    CHECK(has_motion(solution, 0, 39, Motion::rotation));
    CHECK(warns_of(solution, "may have moved"));
  }
}

}  // namespace lktrack::test
