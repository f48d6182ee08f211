#include <catch2/catch.hpp>
#include <utility>

#include "slam/live/provisional_tracker.hpp"
#include "solving.hpp"

namespace lktrack::test {
namespace {

struct LiveRun {
  Solution path;
  std::vector<LiveStatus> statuses;
  int maps = 0;
  std::size_t most_keyframes = 0;
};

/// Each frame is posed in the map of the frames before it.
LiveRun run_live(const Shot& shot, const LiveOptions& options = {}) {
  RollingMapper mapper(calibrated(shot), options);
  ProvisionalTracker tracker(calibrated(shot), options);
  std::shared_ptr<const MapSnapshot> snapshot;
  LiveRun run;
  int serial = -1;
  for (const FrameTracks& frame : film(shot).frames) {
    const ProvisionalPose pose = tracker.track(frame, snapshot.get());
    run.path.frames.push_back(pose.row);
    run.statuses.push_back(pose.status);
    snapshot = mapper.add(frame);
    if (!snapshot) continue;
    run.maps += std::exchange(serial, snapshot->serial) != snapshot->serial;
    run.most_keyframes = std::max(run.most_keyframes, snapshot->map.keyframes.size());
  }
  return run;
}

Shot walk_along_a_wall(int frames) {
  Shot shot;
  shot.frames = frames;
  shot.points = points_in_box(400 + 3 * frames, {-4, -2, 4}, {4 + 0.06 * frames, 2, 7});
  shot.path = [](double frame) {
    return placed({0.06 * frame, 0.2 * std::sin(frame / 15), 0}, {0, 0.1 * std::sin(frame / 20), 0});
  };
  shot.noise = 0.1;
  return shot;
}

std::ptrdiff_t first_solved(const LiveRun& run) {
  return std::ranges::find(run.statuses, LiveStatus::solved) - run.statuses.begin();
}

TEST_CASE("provisional poses stay in one world while maps relieve each other") {
  const Shot shot = walk_along_a_wall(200);
  LiveOptions options;
  options.keyframes_to_retire = 16;
  options.keyframes_to_take_over = 8;
  const LiveRun run = run_live(shot, options);
  REQUIRE(first_solved(run) < 40);
  CHECK(std::count(run.statuses.begin(), run.statuses.end(), LiveStatus::initializing) == first_solved(run));
  CHECK(count_solved(run.path) == shot.frames - first_solved(run));
  CHECK(run.path.frames.back().segment == 0);
  CHECK(run.maps >= 3);
  CHECK(run.most_keyframes < options.patience * options.keyframes_to_retire);
  CHECK(error_of(run.path, shot).ate_percent < 0.1);
}

TEST_CASE("a frame without tracks gets no provisional pose") {
  Shot shot = walk_along_a_wall(120);
  shot.is_black = [](int frame) { return frame >= 55 && frame < 65; };
  const LiveRun run = run_live(shot);
  for (int frame = 55; frame < 65; ++frame) CHECK(run.statuses[frame] == LiveStatus::lost);
  REQUIRE(run.statuses.back() == LiveStatus::solved);
  for (const int segment : {0, run.path.frames.back().segment})
    CHECK(error_of(run.path, shot, segment).ate_percent < 0.2);
}

TEST_CASE("a camera that stands still keeps its provisional pose, and its map does not age") {
  Shot shot = walk_along_a_wall(60);
  shot.frames = 200;
  shot.noise = 0.03;
  shot.path = [moving = shot.path](double frame) { return moving(std::min(frame, 59.0)); };
  LiveOptions options;
  options.frames_to_retire = 64;
  options.patience = 2;
  const LiveRun run = run_live(shot, options);
  CHECK(run.maps == 1);
  CHECK(count_solved(run.path) == shot.frames - first_solved(run));
  CHECK(error_of(run.path, shot).ate_percent < 0.1);
}

}  // namespace
}  // namespace lktrack::test
