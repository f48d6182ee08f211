#include <catch2/catch.hpp>

#include "solving.hpp"

namespace lktrack::test {

TEST_CASE("the log tells a solve's story, the stats count it, and neither changes it") {
  Shot shot = handheld_shot(90, 700);
  shot.noise = 0.2;
  shot.is_black = [](int frame) { return frame >= 40 && frame < 50; };
  std::string story;
  Odometry odometry(calibrated(shot), solver::make_solver(solver::SolverKind::cpu),
                    [&](std::string_view line) { story.append(line) += '\n'; });
  for (const FrameTracks& frame : film(shot).frames) odometry.add(frame);
  const Solution solution = odometry.finish();
  for (const char* event : {": start with frame ", ": keyframe 2 ", "frame 40: tracking is lost",
                            "relocalised near", "final adjustment", "segment 0: frames 0 to 89"}) {
    CHECK_THAT(story, Catch::Contains(event));
  }
  CHECK(odometry.stats().initialization.maps_started == 2);
  CHECK(odometry.stats().loop_closing.maps_merged == 1);
  CHECK(odometry.stats().finalize.segments == 1);
  CHECK(solution.segments.at(0).rmse == solve(shot, calibrated(shot)).segments.at(0).rmse);
}

TEST_CASE("two maps that pass the budget only together are thinned when they are joined") {
  Shot shot = handheld_shot(180, 700);
  shot.noise = 0.2;
  shot.is_black = [](int frame) { return frame >= 40 && frame < 50; };
  const Footage footage = film(shot);
  const auto landmarks_in_first_frame = [&](std::size_t budget) {
    Options options;
    options.mapping.observation_budget = budget;
    Odometry odometry(calibrated(shot), solver::make_solver(solver::SolverKind::cpu), {}, options);
    for (const FrameTracks& frame : footage.frames) {
      if (odometry.stats().loop_closing.maps_merged == 0) odometry.add(frame);
    }
    REQUIRE(odometry.stats().loop_closing.maps_merged == 1);
    return std::ranges::min(odometry.tracked_map()->keyframes, {}, &scene::Keyframe::frame).landmarks.size();
  };
  CHECK(landmarks_in_first_frame(3000) < landmarks_in_first_frame(250'000));
}

TEST_CASE("a stage follows its options") {
  const Shot shot = handheld_shot(40, 400);
  const auto keyframes = [&](const Options& options) {
    Odometry odometry(calibrated(shot), solver::make_solver(solver::SolverKind::cpu), {}, options);
    for (const FrameTracks& frame : film(shot).frames) odometry.add(frame);
    return odometry.finish().segments.at(0).keyframes;
  };
  Options dense;
  dense.frontend.keyframe_baseline /= 4;
  CHECK(keyframes(dense) > 2 * keyframes({}));
}

}  // namespace lktrack::test
