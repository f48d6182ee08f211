#include <algorithm>
#include <future>
#include <nlohmann/json.hpp>

#include "api/walk.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {
namespace {

TEST_CASE("a result holds the tracks and the path and the points and writes no file unasked") {
  const Result result = track(walk_video, short_walk());
  result.check();
  CHECK(result.files().empty());
  const auto summary = nlohmann::json::parse(result.summary());
  CHECK(summary["version"] == version());
  CHECK(summary["parameters"]["max_features"] == 200);

  const std::vector<TrackRow> tracks = result.tracks();
  REQUIRE(summary["observations"] == tracks.size());
  CHECK(tracks.back().end == "clip_end");
  const std::vector<TrajectoryRow> path = result.trajectory();
  CHECK(std::ranges::count(path, true, &CameraPose::solved) == walk_frames);
  CHECK(path.back().motion == "free");
  CHECK(path.back().inliers > 50);
  CHECK(result.points().size() > 50);
}

TEST_CASE("files that are written afterwards are those that the job writes itself") {
  const ScratchFolder during, after;
  const auto outputs = [](const ScratchFolder& folder, Options options) {
    return options.set("out", folder / "result.json")
        .set("trajectory", folder / "path.tum")
        .set("export", "ply=" + (folder / "points.ply").string())
        .set("export", "colmap=" + (folder / "scene").string())
        .set("export-frames", 3);
  };
  const Result result = track(walk_video, outputs(during, short_walk()));
  const Result again = result.write(outputs(after, {}));
  again.check();
  CHECK(again.files().size() == 4);
  for (const char* name : {"result.json", "path.tum", "points.ply", "scene/sparse/0/images.txt"}) {
    CAPTURE(name);
    CHECK_FALSE(read_file(after / name).empty());
    CHECK((read_file(after / name) == read_file(during / name)));
  }
  CHECK(result.write({{"focal", 500}}).status() == Status::usage);
  CHECK(result.write({{"save-camera", walk_camera}}).errors().at(0).find("also an input") !=
        std::string::npos);
}

TEST_CASE("solving a track file repeats the job that wrote it") {
  const ScratchFolder folder;
  const Result tracked =
      track(walk_video, short_walk().set("no-loops", true).set("out", folder / "result.json"));
  const Result solved = solve(folder / "result.json");
  REQUIRE(solved.status() == Status::done);
  CHECK(solved.tracks().size() == tracked.tracks().size());
  CHECK(std::ranges::equal(solved.trajectory(), tracked.trajectory(), {}, &CameraPose::position,
                           &CameraPose::position));
}

TEST_CASE("jobs that run at the same time give the same path") {
  const auto path_of_walk = [] { return track(walk_video, short_walk()).trajectory(); };
  std::future<std::vector<TrajectoryRow>> other = std::async(std::launch::async, path_of_walk);
  const std::vector<TrajectoryRow> path = path_of_walk();
  CHECK(path.size() == walk_frames);
  CHECK(std::ranges::equal(path, other.get(), {}, &CameraPose::position, &CameraPose::position));
}

TEST_CASE("a failure has the status of the command line") {
  CHECK(track(walk_video, {{"no-such-option", 1}}).status() == Status::usage);
  CHECK(track(walk_video, {{"window", 14}}).status() == Status::usage);
  CHECK(track("").status() == Status::usage);
  CHECK(solve("absent.csv", {{"window", 13}}).status() == Status::usage);
  CHECK(track(walk_video, {{"out", "absent/tracks.csv"}}).status() == Status::output);
  CHECK(track(walk_video, {{"tracker", 99}}).status() == Status::device);

  const Result missing = track("absent.mp4");
  CHECK_THROWS_MATCHES(missing.check(), Error, has_status(Status::input));
  CHECK(missing.write({}).status() == Status::usage);

  const Result gated = track(walk_video, short_walk().set("max-rmse", 1e-6));
  CHECK(gated.status() == Status::gate);
  CHECK(gated.trajectory().size() == walk_frames);
}

TEST_CASE("the options are listed with their defaults") {
  const std::vector<OptionInfo> options = list_options(JobType::track);
  const auto features = std::ranges::find(options, "max-features", &OptionInfo::name);
  REQUIRE(features != options.end());
  CHECK(features->default_json == "1000");
  CHECK(std::ranges::count(options, "size", &OptionInfo::name) == 0);
  CHECK(std::ranges::count(list_options(JobType::solve), "size", &OptionInfo::name) == 1);
  CHECK(std::ranges::count(list_options(JobType::stream), "decoder", &OptionInfo::name) == 0);
}

}  // namespace
}  // namespace lktrack::test
