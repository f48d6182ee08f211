#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>

#include "clips.hpp"
#include "core/errors.hpp"
#include "support/has_message.hpp"

namespace lktrack::test {
namespace {

/// Black to the left of column `edge`.
GrayImage mask_image(int edge, int width = clip_width, int height = clip_height, std::uint8_t white = 255) {
  GrayImage mask = allocate_image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) mask.row(y)[x] = x < edge ? 0 : white;
  }
  return mask;
}

video::Options between(const char* start, const char* end) {
  video::Options options;
  options.start = video::parse_position(start);
  options.end = video::parse_position(end);
  return options;
}

}  // namespace

TEST_CASE("positions are frames or times") {
  CHECK_FALSE(video::parse_position("120").is_time);
  CHECK(video::parse_position("120").frame == 120);
  for (const auto& [text, seconds] :
       {std::pair{"4s", 4.0}, {".5s", 0.5}, {"250ms", 0.25}, {"1:05", 65}, {"1:02:03.5", 3723.5}}) {
    CHECK(video::parse_position(text).is_time);
    CHECK(video::parse_position(text).seconds == seconds);
  }
  for (const char* text : {"", "s", "-1", "-1s", "4.5", "nans", "infs", "1e3s", "1:60", "1:", ":5", "1.5:00",
                           "1:2:3:4", "4 s", "99999999999999999999"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(video::parse_position(text), UsageError);
  }
}

TEST_CASE("start and end are exact and inclusive at every frame") {
  const ClipFolder folder;
  const auto [name, arguments] =
      GENERATE(table<std::string, std::string>({{"closed.mp4", "-g 7 -c:v libx264"},
                                                {"raw.h264", "-g 7"},
                                                {"open.ts", "-g 7 -c:v libx264 -x264-params open-gop=1"},
                                                {"padded.avi", "-g 7 -c:v libx264"},
                                                {"intra.mkv", "-c:v mjpeg -q 2 -pix_fmt yuvj420p"}}));
  const std::filesystem::path clip = folder.encode(name, "-pix_fmt yuv420p -crf 12 " + arguments, 40);
  for (int start = 0; start < 38; ++start) {
    CAPTURE(name, start);
    video::Options options;
    options.threads = start % 2 == 0 ? 1 : 8;
    options.start = {false, start, 0};
    options.end = {false, start + 2, 0};
    check_pattern(read_clip(clip, options), 3, start);
    options.start = {true, 0, start / clip_fps};
    options.end = {true, 0, (start + 1.5) / clip_fps};
    check_pattern(read_clip(clip, options), 2, start);
  }
}

TEST_CASE("start and end use the numbers of the outputs, and must hold a frame") {
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode("a.mp4", "-pix_fmt yuv420p -crf 12");
  video::Options options = between("1003", "1004");
  options.first_frame = 1001;
  const Reading reading = read_clip(clip, options);
  CHECK(reading.indices() == std::vector<std::int64_t>{1003, 1004});
  CHECK(reading.info.declared_frames == 2);
  CHECK(difference(reading.frames.at(0).image, pattern_frame(2)) < coding_error);
  check_pattern(read_clip(clip, between("10", "500")), 2, 10);

  CHECK_THROWS_AS(read_clip(clip, between("12", "20")), UsageError);
  CHECK_THROWS_AS(read_clip(clip, between("9s", "10s")), UsageError);
  CHECK_THROWS_AS(read_clip(clip, between("5", "0.1s")), UsageError);
}

TEST_CASE("one mask serves every frame, at any size of the same shape") {
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode("a.mp4", "-pix_fmt yuv420p", 3);
  video::Options options;
  options.mask = folder.write_pgm("labels.pgm", mask_image(10, 48, 32, 1));
  for (const Frame& frame : read_clip(clip, options).frames)
    CHECK(difference(frame.mask, mask_image(20)) == 0);
  options.mask = folder.write_pgm("square.pgm", mask_image(10, 64, 64));
  CHECK_THROWS_MATCHES(read_clip(clip, options), InputError, has_message("64x64 but the frames are 96x64"));
  options.mask = folder.write_pgm("black.pgm", mask_image(clip_width));
  CHECK_THAT(read_clip(clip, options).warnings, Catch::Contains("all black"));
}

TEST_CASE("a sequence or a video gives each frame its own mask") {
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode("a.mp4", "-pix_fmt yuv420p", 6);
  for (int i = 0; i < 6; ++i)
    folder.write_pgm("masks/" + std::to_string(1001 + i) + ".pgm", mask_image(11 * i + 3));
  folder.ffmpeg(
      "-start_number 1001 -i masks/%d.pgm -pix_fmt yuv420p masks.mp4 -frames:v 4 -pix_fmt yuv420p short.mp4");
  video::Options options = between("2", "5");
  for (const char* name : {"masks", "masks/%04d.pgm", "masks.mp4"}) {
    options.mask = folder / name;
    const Reading reading = read_clip(clip, options);
    REQUIRE(reading.frames.size() == 4);
    for (const Frame& frame : reading.frames)
      CHECK(difference(frame.mask, mask_image(11 * frame.index + 3)) == 0);
  }
  options.mask = folder / "short.mp4";
  CHECK_THAT(read_clip(clip, options).damage, Catch::Contains("no mask for frame 4"));
  std::filesystem::remove(folder / "masks/1006.pgm");
  options.mask = folder / "masks";
  CHECK_THROWS_MATCHES(read_clip(clip, options), InputError, has_message("5 masks"));
}

}  // namespace lktrack::test
