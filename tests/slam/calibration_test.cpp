#include <catch2/catch.hpp>

#include "solving.hpp"

namespace lktrack::test {
namespace {

Shot noisy_shot(const Camera& camera) {
  Shot shot = handheld_shot(60, 700);
  shot.camera = camera;
  shot.noise = 0.15;
  return shot;
}

}  // namespace

TEST_CASE("the focal length and distortion are estimated, from wide to long lenses", "[slow]") {
  for (const Camera& camera :
       {plain_camera(330), plain_camera(1100), plain_camera(450, CameraModel::opencv, -0.28, 0.07),
        plain_camera(330, CameraModel::fisheye, 0.03, -0.01)}) {
    Shot shot = noisy_shot(camera);
    // A long lens sees little of the scene, so the scene needs more points.
    if (camera.fx > 1000) shot.points = handheld_shot(shot.frames, 3000).points;
    const Solution solution = solve(shot, uncalibrated(shot));
    CAPTURE(camera.fx, camera.model);
    REQUIRE(solution.segments.size() == 1);
    const CameraEstimate& estimate = solution.segments[0].calibration;
    CHECK(estimate.focal == Provenance::estimated);
    CHECK(estimate.camera.fx == Approx(camera.fx).epsilon(0.005));
    CHECK(std::abs(estimate.camera.fx - camera.fx) < 3 * estimate.focal_sigma);
    CHECK(estimate.camera.distortion[0] == Approx(camera.distortion[0]).margin(0.02));
    CHECK((estimate.camera.model == CameraModel::fisheye) == (camera.model == CameraModel::fisheye));
    CHECK(estimate.principal_point == Provenance::assumed);
    CHECK(estimate.readout == Provenance::assumed);
    CHECK(error_of(solution, shot).ate_percent < 0.1);
  }
}

TEST_CASE("a principal point off the centre is estimated") {
  Camera camera = plain_camera(450);
  camera.cx += 18;
  camera.cy -= 12;
  const Shot shot = noisy_shot(camera);
  const CameraEstimate estimate = solve(shot, uncalibrated(shot)).segments.at(0).calibration;
  CHECK(estimate.principal_point == Provenance::estimated);
  CHECK(std::hypot(estimate.camera.cx - camera.cx, estimate.camera.cy - camera.cy) < 2);
}

TEST_CASE("a camera that never turns keeps the prior focal length and says so") {
  Shot shot = noisy_shot(plain_camera(400));
  shot.path = [](double frame) { return placed({0.04 * frame, 0, 0}, {}); };
  const Solution solution = solve(shot, uncalibrated(shot));
  CHECK(count_solved(solution) == shot.frames);
  CHECK(solution.frames[0].focal == Approx(uncalibrated(shot).camera.fx));
  CHECK(warns_of(solution, "does not show the focal length"));
}

TEST_CASE("a given focal length stays as it is") {
  const Shot shot = noisy_shot(plain_camera(450, CameraModel::opencv, -0.1));
  CameraSetup options = uncalibrated(shot);
  options.camera = plain_camera(450);
  options.known = KnownIntrinsics::focal;
  const CameraEstimate estimate = solve(shot, options).segments.at(0).calibration;
  CHECK(estimate.camera.fx == 450);
  CHECK(estimate.camera.distortion[0] == Approx(-0.1).margin(0.01));
}

TEST_CASE("a zoom's focal length is followed from frame to frame") {
  Shot shot = noisy_shot(plain_camera(450));
  shot.focal = [](double frame) { return 420 + 300 * eased(frame, 5, 55); };
  CameraSetup options = uncalibrated(shot);
  options.zoom = true;
  const Solution solution = solve(shot, options);
  REQUIRE(count_solved(solution) == shot.frames);
  for (int frame = 0; frame < shot.frames; ++frame)
    CHECK(solution.frames[frame].focal == Approx(shot.focal(frame)).epsilon(0.01));
  CHECK(solution.segments[0].calibration.focal == Provenance::estimated);
}

TEST_CASE("a rolling shutter's readout time is estimated, and at least halves the error") {
  Shot shot = noisy_shot(plain_camera(450));
  shot.readout = 0.025;
  shot.path = [steady = shot.path](double frame) {
    return steady(frame) * placed({}, {0.015 * std::sin(0.6 * frame), 0.02 * std::sin(0.45 * frame),
                                       0.01 * std::sin(0.7 * frame)});
  };
  CameraSetup options = calibrated(shot);
  const Solution estimated = solve(shot, options);
  options.readout_seconds = 0;
  CHECK(estimated.segments.at(0).calibration.readout_seconds == Approx(0.025).margin(0.003));
  CHECK(error_of(estimated, shot).ate_percent < error_of(solve(shot, options), shot).ate_percent / 2);
}

}  // namespace lktrack::test
