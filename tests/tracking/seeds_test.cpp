#include <algorithm>

#include "tracking/tracking_support.hpp"

using namespace lktrack;
using namespace lktrack::test;

TEST_ON_DEVICES(seeds_start, "seeds keep their ids, places and frames", "") {
  std::vector<Frame> frames = drifting_waves(6, 160, 120, 2, 1);
  for (Frame& frame : frames) frame.index += 1001;
  TrackerOptions options;
  options.max_features = 40;
  options.detect_corners = GENERATE(false, true);
  options.seeds = {{70, {}, 50.125, 40.5, {}}, {{}, 1003, 80, 60, {}}, {0, {}, 100, 30, {}},
                   {{}, {}, 500, 30, {}},      {{}, 7, 60, 60, {}},    {{}, {}, 154, 60, {}}};
  const std::vector<FrameTracks> result = track(device, options, frames);
  auto tracks = by_track(result);

  REQUIRE(tracks[70].size() == 6);
  CHECK(tracks[70].front().seen.x == 50.125);
  CHECK(tracks[70].back().seen.x == Approx(60.125).margin(0.05));
  CHECK(tracks[70].back().seen.y == Approx(45.5).margin(0.05));
  CHECK(tracks[0].size() == 6);
  REQUIRE(tracks[1].size() == 4);
  CHECK(tracks[1].front().frame == 1003);
  CHECK(!tracks.contains(2));
  CHECK(!tracks.contains(3));
  REQUIRE(tracks[4].size() == 3);
  CHECK(tracks[4].back().seen.end == TrackEnd::left_image);
  CHECK(result[0].observations.size() == (options.detect_corners ? 40 : 3));
  CHECK(tracks.upper_bound(4)->first == 70);
}

TEST_ON_DEVICES(guesses_help, "a guess finds a point beyond the reach of LK", "") {
  const std::vector<Frame> frames = drifting_waves(2, 200, 100, 95.5, 0);
  TrackerOptions options = seed_grid(100, 100, 20, 20);
  options.motion_model = GENERATE(MotionModel::translation, MotionModel::affine);
  options.levels = 1;
  const auto count_right = [&] {
    const FrameTracks found = track(device, options, frames)[1];
    return std::ranges::count_if(found.observations, [&](const Observation& seen) {
      return std::abs(seen.x - options.seeds[seen.track_id].x - 95.5) < 0.1;
    });
  };
  CHECK(count_right() == 0);
  for (SeedPoint& seed : options.seeds) seed.guess = {seed.x + 95, seed.y + 0.5F};
  CHECK(count_right() == 9);
}

TEST_ON_DEVICES(seeds_keep_sides, "seeds beside a moving edge stay with their own side", "") {
  const auto scene = [](int frame) {
    return draw(frame, 160, 160, [=](double x, double y) {
      return x < 80 ? 60 + 0.5 * (waves(x, y - 3 * frame) - 128)
                    : 190 + 0.5 * (waves(x + 300, y + 3 * frame) - 128);
    });
  };
  TrackerOptions options = seed_grid(160, 160, 16, 10);
  const FrameTracks found = track(device, options, {scene(0), scene(1)})[1];
  std::vector<double> errors;
  for (const Observation& seen : found.observations) {
    const SeedPoint& seed = options.seeds[seen.track_id];
    if (std::abs(seed.x - 80) < 7)
      errors.push_back(std::hypot(seen.x - seed.x, seen.y - seed.y - (seed.x < 80 ? 3 : -3)));
  }
  CHECK(errors.size() >= 24);
  CHECK(quantile(errors, 0.9) < 0.5);
}
