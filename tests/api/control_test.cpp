#include <atomic>
#include <thread>

#include "api/walk.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {
namespace {

TEST_CASE("progress comes on the thread of the caller and the story on another") {
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<std::thread::id> progress, story;
  Control control;
  control.progress = [&](const Progress& now) {
    if (now.activity == "tracking" && now.total == walk_frames)
      progress.push_back(std::this_thread::get_id());
  };
  control.log = [&](std::string_view) { story.push_back(std::this_thread::get_id()); };
  track(walk_video, short_walk(), control).check();
  CHECK(progress == std::vector(walk_frames, caller));
  CHECK(story.at(0) != caller);
}

TEST_CASE("a cancelled job saves its tracks and waits for the solver") {
  const ScratchFolder folder;
  std::atomic<bool> is_cancelled = false, solver_is_busy = false;
  Control control;
  control.cancelled = [&] { return is_cancelled.load(); };
  control.log = [&](std::string_view) {
    if (is_cancelled) return;
    solver_is_busy = true;
    is_cancelled = true;
    std::this_thread::sleep_for(std::chrono::seconds(2));
    solver_is_busy = false;
  };
  const Result result = track(walk_video, short_walk().set("out", folder / "tracks.csv"), control);
  CHECK_FALSE(solver_is_busy);
  CHECK(result.status() == Status::cancelled);
  CHECK(result.files() == std::vector{folder / "tracks.partial.csv"});
  CHECK_FALSE(result.tracks().empty());
}

TEST_CASE("an exception from a callback stops the job and reaches the caller") {
  struct Stop {};
  int calls = 0;
  Control control;
  control.progress = [&](const Progress& now) {
    if (now.activity == "tracking" && ++calls == 3) throw Stop();
  };
  CHECK_THROWS_AS(track(walk_video, short_walk(), control), Stop);
  CHECK(calls == 3);
}

TEST_CASE("a job that keeps no tracks can still write its path") {
  const ScratchFolder folder;
  Control control;
  control.keep_tracks = false;
  const Result result = track(walk_video, short_walk(), control);
  CHECK_THROWS_MATCHES(result.tracks(), Error, has_status(Status::usage));
  CHECK(result.write({{"out", folder / "tracks.csv"}}).status() == Status::usage);
  CHECK(result.write({{"trajectory", folder / "path.tum"}}).files() == std::vector{folder / "path.tum"});
}

}  // namespace
}  // namespace lktrack::test
