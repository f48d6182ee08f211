#include <algorithm>
#include <catch2/catch.hpp>

#include "solving.hpp"

namespace lktrack::test {

TEST_CASE("a flight under a sky that holds most of the tracks is free, however many that is") {
  for (const int in_sky : {300, 900, 1800}) {
    Shot shot;
    shot.camera = plain_camera(500);
    shot.frames = 70;
    shot.noise = 0.15;
    shot.points = points_in_box(500, {-12, 3, 8}, {12, 4, 60});
    for (const Vec3d& point : points_in_box(in_sky, {-900, -700, 1500}, {900, 0, 1600}, 2))
      shot.points.push_back(point);
    shot.path = [](double frame) {
      return placed({0.01 * frame, 0, 0.06 * frame}, {0.02 * std::sin(frame / 9), 0.002 * frame, 0});
    };
    const Solution solution = solve(shot, calibrated(shot));
    CAPTURE(in_sky);
    CHECK(has_motion(solution, 0, 69, Motion::free));
    CHECK(error_of(solution, shot).ate_percent < 0.5);
  }
}

TEST_CASE("a clean shot is solved once, and is good") {
  Shot shot = handheld_shot(60, 800);
  shot.camera = plain_camera(500);
  shot.noise = 0.2;
  Odometry odometry(uncalibrated(shot), solver::make_solver(solver::SolverKind::cpu));
  for (const FrameTracks& frame : film(shot).frames) odometry.add(frame);
  CHECK(odometry.finish().verdict == Verdict::good);
  CHECK(odometry.stats().verification.passes_repeated == 0);
}

TEST_CASE("only the shot that zooms is solved again, and a cut is no broken path") {
  Shot plain = handheld_shot(50, 600), zooming = plain;
  plain.camera = zooming.camera = plain_camera(500);
  plain.noise = zooming.noise = 0.1;
  zooming.focal = [](double frame) { return 450 + 4 * frame; };
  zooming.descriptor_seed = 1;
  std::vector<FrameTracks> frames = film(plain).frames;
  for (FrameTracks frame : film(zooming).frames) {
    frame.cut = frame.frame == 0;
    frame.frame += plain.frames;
    frame.time += plain.frames / plain.fps;
    for (Observation& seen : frame.observations) seen.track_id += 100'000;
    for (TrackDescriptor& described : frame.descriptors) described.track_id += 100'000;
    frames.push_back(frame);
  }
  const Solution solution = solve(frames, uncalibrated(plain));
  CHECK(solution.verdict == Verdict::good);
  REQUIRE(count_solved(solution) == 100);
  CHECK(solution.frames[0].focal == solution.frames[49].focal);
  CHECK(solution.frames[99].focal == Approx(zooming.focal(49)).epsilon(0.01));

  frames[plain.frames].cut = false;
  const Solution broken = solve(frames, uncalibrated(plain));
  CHECK(std::ranges::count(broken.reasons, "broken_path", &Reason::code) == 1);
}

TEST_CASE("a hand that hardly travels is free, whatever the number of tracks", "[slow]") {
  for (const int points : {400, 1600}) {
    Shot shot;
    shot.camera = plain_camera(500);
    shot.noise = 0.13;
    shot.points = points_in_box(points, {-3, -2, 3}, {3, 2, 6});
    shot.path = [](double frame) {
      return placed({0.0005 * frame, 0.007 * std::sin(frame / 10), 0},
                    {0.01 * std::sin(frame / 9), 0.002 * frame, 0});
    };
    CAPTURE(points);
    CHECK(solve(shot, calibrated(shot)).segments.at(0).motion == Motion::free);
  }
}

TEST_CASE("a tripod whose tracks are noisy and drift does not travel", "[slow]") {
  Shot shot;
  shot.camera = plain_camera(500);
  shot.noise = GENERATE(0.16, 0.25, 0.4);
  shot.drift = GENERATE(0.02, 0.06);
  shot.points = points_in_box(900, {-5, -2, 3}, {5, 2, 6});
  shot.path = [](double frame) { return placed({}, {0.02 * std::sin(frame / 9), 0.004 * frame, 0}); };
  CAPTURE(shot.noise, shot.drift);
  CHECK(solve(shot, uncalibrated(shot)).segments.at(0).motion == Motion::rotation);
}

TEST_CASE("the focal length's sigma covers its error although tracks drift", "[slow]") {
  int within_two_sigmas = 0;
  constexpr int shots = 12;
  for (int seed = 0; seed < shots; ++seed) {
    Shot shot = handheld_shot(50, 0);
    shot.points = points_in_box(500, {-5, -3, 3}, {6, 3, 9}, seed + 1);
    shot.camera = plain_camera(420 + 15 * seed);
    shot.noise = 0.15;
    shot.drift = 0.04;
    const CameraEstimate estimate = solve(shot, uncalibrated(shot)).segments.at(0).calibration;
    within_two_sigmas += std::abs(estimate.camera.fx - shot.camera.fx) < 2 * estimate.focal_sigma ? 1 : 0;
  }
  CHECK(within_two_sigmas >= shots - 1);
}

}  // namespace lktrack::test
