#include <algorithm>
#include <cmath>

#include "api/walk.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {
namespace {

const std::string pgm_header = "P5\n640 360\n255\n";

TEST_CASE("pushed frames give the bytes that the same frames give as images") {
  const ScratchFolder images, folder;
  for (int i = 0; i < walk_frames; ++i)
    images.write(std::to_string(i) + ".pgm", pgm_header + walk_pixels()[i]);
  std::string mask(walk_width * walk_height, '\xFF');
  std::fill_n(mask.begin(), 100 * walk_width, '\0');
  Options options = {{"max-features", 200},
                     {"fps", 24},
                     {"first-frame", 1001},
                     {"mask", folder.write("mask.pgm", pgm_header + mask)}};

  track(images.path(), options.set("out", folder / "file.json")).check();
  FrameStream stream(walk_width, walk_height, options.set("out", folder / "pushed.json"));
  push_walk(stream);
  const Result result = stream.finish();
  result.check();
  CHECK((read_file(folder / "pushed.json") == read_file(folder / "file.json")));
  CHECK(result.trajectory().at(0).frame == 1001);
  CHECK(std::ranges::min(result.tracks(), {}, &TrackRow::y).y > 99);
}

TEST_CASE("dim frames that are pushed are tracked like those of a file") {
  const ScratchFolder images, folder;
  Options options = {{"max-features", 200}, {"fps", 24}, {"no-solve", true}};
  FrameStream stream(walk_width, walk_height, options.set("out", folder / "pushed.csv"));
  for (int i = 0; i < walk_frames; ++i) {
    std::string dim = walk_pixels()[i];
    for (char& level : dim) level = static_cast<char>(static_cast<std::uint8_t>(level) / 12);
    images.write(std::to_string(i) + ".pgm", pgm_header + dim);
    stream.push(reinterpret_cast<const std::uint8_t*>(dim.data()), walk_width, 0);
  }
  const Result result = stream.finish();
  track(images.path(), options.set("out", folder / "file.csv")).check();
  CHECK(result.tracks().size() > 100 * walk_frames);
  CHECK((read_file(folder / "pushed.csv") == read_file(folder / "file.csv")));
}

TEST_CASE("a session returns every frame once and the path of a stream") {
  SessionOptions options;
  options.width = walk_width;
  options.height = walk_height;
  options.camera_file = walk_camera;
  options.max_features = 200;
  Session session(options);
  std::vector<TrackedFrame> frames = push_walk(session);
  const SessionResult result = session.finish();
  frames.insert(frames.end(), result.last_frames.begin(), result.last_frames.end());
  REQUIRE(frames.size() == walk_frames);
  for (int i = 0; i < walk_frames; ++i) CHECK(frames[i].frame == i);
  CHECK(frames.back().points.at(0).is_last);
  CHECK_THROWS_AS(session.finish(), std::runtime_error);

  FrameStream stream(walk_width, walk_height, {{"camera", walk_camera}, {"max-features", 200}});
  push_walk(stream);
  const Result streamed = stream.finish();
  CHECK(std::ranges::equal(result.poses, streamed.trajectory(), {}, &CameraPose::position,
                           &CameraPose::position));
  CHECK(result.points.size() == streamed.points().size());
  CHECK_FALSE(result.points.empty());
}

TEST_CASE("a live session answers each frame before push returns") {
  SessionOptions options;
  options.width = walk_width;
  options.height = walk_height;
  options.max_features = 200;
  std::vector<LivePose> poses;
  Session session(options, [&](const LivePose& pose) { poses.push_back(pose); });
  for (int i = 0; i < walk_frames; ++i) {
    session.push(walk_frame(i), walk_width, i / 30.0);
    REQUIRE(std::ssize(poses) == i + 1);
    CHECK(poses.back().frame == i);
    CHECK(poses.back().solved == (poses.back().status == "solved"));
  }
  CHECK(poses.front().status == "initializing");
  CHECK(session.finish().poses.size() == walk_frames);
}

TEST_CASE("a stream that cannot start says why") {
  CHECK_THROWS_MATCHES(FrameStream(0, 48), Error, has_status(Status::usage));
  CHECK_THROWS_MATCHES(FrameStream(9000, 48), Error, has_status(Status::input));
  CHECK_THROWS_MATCHES(FrameStream(64, 48, {{"start", 5}}), Error, has_status(Status::usage));
  CHECK_THROWS_MATCHES(FrameStream(64, 48, {{"overlay", "overlay.mp4"}}), Error, has_status(Status::usage));
  CHECK_THROWS_MATCHES(FrameStream(64, 48, {{"tracker", 99}}), Error, has_status(Status::device));
}

TEST_CASE("a frame that is refused does not end the stream") {
  FrameStream stream(walk_width, walk_height, {{"no-solve", true}});
  stream.push(walk_frame(0), walk_width, 1);
  CHECK_THROWS_AS(stream.push(nullptr, walk_width, 2), Error);
  CHECK_THROWS_AS(stream.push(walk_frame(1), walk_width - 1, 2), Error);
  for (const double time : {0.5, std::nan("")})
    CHECK_THROWS_AS(stream.push(walk_frame(1), walk_width, time), Error);
  stream.push(walk_frame(1), walk_width, 2);
  CHECK(stream.finish().tracks().back().frame == 1);
}

TEST_CASE("a stream that is cancelled keeps its tracks and one that is dropped leaves nothing") {
  const ScratchFolder folder;
  const Options options = {{"max-features", 200}, {"out", folder / "tracks.csv"}};
  {
    FrameStream dropped(walk_width, walk_height, options);
    push_walk(dropped);
  }
  CHECK(std::filesystem::is_empty(folder.path()));

  int pushed = 0;
  Control control;
  control.progress = [&](const Progress&) { ++pushed; };
  control.cancelled = [&] { return pushed >= 5; };
  FrameStream stream(walk_width, walk_height, options, control);
  push_walk(stream);
  const Result result = stream.finish();
  CHECK(result.status() == Status::cancelled);
  CHECK(result.tracks().back().frame == 4);
  CHECK(result.files() == std::vector{folder / "tracks.partial.csv"});
}

}  // namespace
}  // namespace lktrack::test
