#include <algorithm>
#include <array>
#include <catch2/catch.hpp>
#include <numbers>

#include "slam/loop_closing/descriptor_index.hpp"
#include "solving.hpp"
#include "support/random.hpp"

namespace lktrack::test {
namespace {

/// A little more than one lap of a hall, looking outwards, with tracks that drift.
Shot lap_shot(unsigned seed = 1) {
  Shot shot;
  shot.frames = 270;
  shot.points = points_on_walls(6000, {-9, -1.5, -9}, {9, 1.5, 9}, seed);
  shot.noise = 0.2;
  shot.drift = 0.15;
  shot.max_track_length = 15;
  shot.path = [](double frame) {
    const double angle = frame * 2 * std::numbers::pi / 240;
    return placed({5 * std::sin(angle), 0.1 * std::sin(5 * angle), 5 * std::cos(angle)}, {0, angle, 0});
  };
  return shot;
}

/// For a ratio of two errors, which varies too much from one draw of the noise to the next.
double median_over_seeds(const std::function<double(unsigned seed)>& measure) {
  std::array<double, 5> values{};
  for (unsigned seed = 1; seed <= values.size(); ++seed) {
    CAPTURE(seed);
    values[seed - 1] = measure(seed);
  }
  std::ranges::sort(values);
  return values[values.size() / 2];
}

CameraSetup without_loops(CameraSetup options) {
  options.close_loops = false;
  return options;
}

bool has_revisit(const Solution& solution, Revisit::Kind kind) {
  return std::any_of(solution.revisits.begin(), solution.revisits.end(),
                     [&](const Revisit& revisit) { return revisit.kind == kind; });
}

std::vector<FrameTracks> joined(const Shot& first, const Shot& second) {
  std::vector<FrameTracks> frames = film(first).frames;
  for (FrameTracks frame : film(second).frames) {
    frame.frame += first.frames;
    frame.time += first.frames / first.fps;
    for (Observation& seen : frame.observations) seen.track_id += 1'000'000;
    for (TrackDescriptor& look : frame.descriptors) look.track_id += 1'000'000;
    frames.push_back(frame);
  }
  return frames;
}

}  // namespace

TEST_CASE("adjusting beside the frontend repeats itself, closes the loop and costs no accuracy", "[slow]") {
  const auto error_with = [](unsigned seed, std::size_t keyframes_to_overlap) {
    const Shot shot = lap_shot(seed);
    Options options;
    options.frontend.keyframes_to_overlap = keyframes_to_overlap;
    Odometry odometry(calibrated(shot), solver::make_solver(solver::SolverKind::cpu), {}, options);
    for (const FrameTracks& frame : film(shot).frames) odometry.add(frame);
    const Solution solution = odometry.finish();
    CHECK(count_solved(solution) == shot.frames);
    CHECK(has_revisit(solution, Revisit::Kind::loop));
    CHECK((odometry.stats().mapping.overlapped_adjustments > 0) == (keyframes_to_overlap < 1000));
    return error_of(solution, shot).ate_percent;
  };
  CHECK(error_with(1, 20) == error_with(1, 20));
  CHECK(median_over_seeds([&](unsigned seed) { return error_with(seed, 20) / error_with(seed, 1000); }) <
        1.2);
}

TEST_CASE("a slight drift in a large map is mended in place, as well as by bending the map", "[slow]") {
  int mended = 0;
  const auto error_with = [&](unsigned seed, std::size_t keyframes_to_mend_locally) {
    Shot shot = lap_shot(seed);
    shot.drift = 0.05;
    Options options;
    options.loop_closing.max_drift_without_closing = 1;
    options.loop_closing.keyframes_to_mend_locally = keyframes_to_mend_locally;
    Odometry odometry(calibrated(shot), solver::make_solver(solver::SolverKind::cpu), {}, options);
    for (const FrameTracks& frame : film(shot).frames) odometry.add(frame);
    const Solution solution = odometry.finish();
    CHECK(count_solved(solution) == shot.frames);
    mended += odometry.stats().loop_closing.slips_mended;
    return error_of(solution, shot).ate_percent;
  };
  CHECK(median_over_seeds([&](unsigned seed) { return error_with(seed, 10) / error_with(seed, 1000); }) <
        1.2);
  CHECK(mended > 0);
}

TEST_CASE("the index finds most tracks again from a changed descriptor, and no strangers") {
  Random random(14);
  const auto any_descriptor = [&] {
    return Descriptor{random.bits(), random.bits(), random.bits(), random.bits()};
  };
  DescriptorIndex descriptors;
  constexpr int tracks = 50'000;
  for (int track = 0; track < tracks; ++track) {
    descriptors.add(track, 0, any_descriptor());
    descriptors.index(track);
  }
  int found = 0;
  for (int track = 0; track < tracks; track += 100) {
    Descriptor changed = *descriptors.descriptor(track, 0);
    for (auto& word : changed) word ^= random.bits() & random.bits() & random.bits();  // One bit in eight.
    found += descriptors.find_nearest(changed, 56) == track ? 1 : 0;
    CHECK(descriptors.find_nearest(any_descriptor(), 56) == -1);
  }
  CHECK(found > 400);
}

TEST_CASE("closing a lap cuts its error at least threefold", "[slow]") {
  const double gain = median_over_seeds([](unsigned seed) {
    const Shot shot = lap_shot(seed);
    const Solution closed = solve(shot, calibrated(shot)),
                   open = solve(shot, without_loops(calibrated(shot)));
    CHECK(has_revisit(closed, Revisit::Kind::loop));
    CHECK(open.revisits.empty());
    CHECK(count_solved(closed) == shot.frames);
    return error_of(open, shot).ate_percent / error_of(closed, shot).ate_percent;
  });
  CHECK(gain > 3);
}

TEST_CASE("after a blackout the camera goes on in the same segment") {
  const bool on_tripod = GENERATE(false, true);
  CAPTURE(on_tripod);
  const double excess = median_over_seeds([&](unsigned seed) {
    Shot shot = handheld_shot(80, 0);
    shot.points = points_in_box(600, {-5, -3, 3}, {6, 3, 9}, seed);
    shot.noise = 0.15;
    if (on_tripod) shot.path = [](double frame) { return placed({}, {0, 0.005 * frame, 0}); };
    const PathError clean = error_of(solve(shot, calibrated(shot)), shot);
    shot.is_black = [](int frame) { return frame >= 35 && frame < 50; };
    const Solution solution = solve(shot, calibrated(shot));
    CHECK(solution.segments.size() == 1);
    CHECK(count_solved(solution) == 65);
    CHECK(has_revisit(solution, Revisit::Kind::recovery));
    CHECK(error_of(solution, shot).rotation_deg < 0.02);
    return error_of(solution, shot).ate_percent - 1.5 * clean.ate_percent;
  });
  CHECK(excess <= 0);
}

TEST_CASE("two segments merge when the second comes to see the first one's place", "[slow]") {
  Shot shot = lap_shot();
  shot.drift = 0;
  shot.is_black = [](int frame) { return frame >= 50 && frame < 170; };
  const Solution solution = solve(shot, calibrated(shot));
  CHECK(solution.segments.size() == 1);
  CHECK(count_solved(solution) == 150);
  CHECK(error_of(solution, shot).ate_percent < 0.2);
}

TEST_CASE("a point that is lost and seen again is one landmark") {
  Shot shot = handheld_shot(80, 400);
  shot.noise = 0.1;
  shot.max_track_length = 30;
  const Footage footage = film(shot);
  int shared = 0;
  for (const SolvedLandmark& landmark : solve(footage.frames, calibrated(shot)).landmarks) {
    shared += landmark.track_ids.size() > 1 ? 1 : 0;
    for (const auto id : landmark.track_ids)
      CHECK(footage.point_of_track[id] == footage.point_of_track[landmark.track_ids[0]]);
  }
  CHECK(shared > 150);
}

TEST_CASE("different scenes stay apart, even with the same corners in other places") {
  const Shot first = handheld_shot(40, 500);
  Shot second = first;
  second.points = points_in_box(500, {-5, -3, 3}, {6, 3, 9}, 7);
  second.descriptor_seed = GENERATE(0U, 1U);
  const Solution solution = solve(joined(first, second), calibrated(first));
  CHECK(solution.segments.size() == 2);
  CHECK(solution.revisits.empty());
}

TEST_CASE("a corridor that repeats exactly is not folded", "[slow]") {
  Shot shot;
  shot.frames = 200;
  shot.noise = 0.2;
  shot.max_distance = 7;
  shot.descriptor_period = 500;
  for (int bay = 0; bay < 8; ++bay) {
    for (Vec3d point : points_in_box(500, {-1.5, -1.2, 0}, {1.5, 1.2, 4})) {
      point[0] = point[0] < 0 ? -1.5 : 1.5;
      shot.points.push_back(point + Vec3d{0, 0, 4.0 * bay});
    }
  }
  shot.path = [](double frame) {
    return placed({0.2 * std::sin(frame / 20), 0, 0.11 * frame}, {0, 0.1 * std::sin(frame / 15), 0});
  };
  const Solution solution = solve(shot, calibrated(shot));
  CHECK(solution.revisits.empty());
  CHECK(count_solved(solution) == shot.frames);
  CHECK(error_of(solution, shot).ate_percent < 0.1);
}

}  // namespace lktrack::test
