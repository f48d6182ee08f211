#include <catch2/catch.hpp>

#include "clips.hpp"

namespace lktrack::test {
namespace {

struct Encoding {
  const char* name;
  const char* arguments;
};

/// Writes the linear part of the matrix in an MP4's track header, as phones do.
void set_display_matrix(const ClipFolder& folder, const std::string& name, std::array<int, 4> abcd) {
  std::string bytes = read_file(folder / name);
  const std::size_t matrix = bytes.find("tkhd") + 44;
  for (std::size_t i = 0; const int place : {0, 1, 3, 4}) {
    const auto value = static_cast<std::uint32_t>(abcd[i++] * 65536);
    for (int byte = 0; byte < 4; ++byte)
      bytes[matrix + 4 * place + byte] = static_cast<char>(value >> (24 - 8 * byte));
  }
  folder.write(name, bytes);
}

}  // namespace

TEST_CASE("every usual codec reads from its usual containers, by name, through a pipe and with OpenCV") {
  const Encoding encoding = GENERATE(values<Encoding>({
      {"h264.mp4", "-pix_fmt yuv420p -c:v libx264 -crf 12 -movflags faststart"},
      {"fragmented.mp4", "-pix_fmt yuv420p -c:v libx264 -crf 12 -g 5 -movflags frag_keyframe+empty_moov"},
      {"h264.mkv", "-pix_fmt yuv420p -c:v libx264 -crf 12"},
      {"h264.ts", "-pix_fmt yuv420p -c:v libx264 -crf 12"},
      {"h264.avi", "-pix_fmt yuv420p -c:v libx264 -crf 12"},
      {"h264.flv", "-pix_fmt yuv420p -c:v libx264 -crf 12"},
      {"raw.h264", "-pix_fmt yuv420p -c:v libx264 -crf 12"},
      {"hevc.mov",
       "-pix_fmt yuv420p10le -c:v libx265 -crf 12 -x265-params log-level=none -movflags faststart"},
      {"raw.hevc", "-pix_fmt yuv420p -c:v libx265 -crf 12 -x265-params log-level=none"},
      {"av1.mkv", "-pix_fmt yuv420p -c:v libaom-av1 -cpu-used 8 -crf 10"},
      {"vp8.webm", "-pix_fmt yuv420p -c:v libvpx -crf 4 -b:v 2M"},
      {"vp9.webm", "-pix_fmt yuv420p -c:v libvpx-vp9 -crf 10 -b:v 0"},
      {"prores.mov", "-pix_fmt yuv422p10le -c:v prores -movflags faststart"},
      {"mjpeg.avi", "-pix_fmt yuvj422p -c:v mjpeg -q 2"},
      {"mpeg2.mpg", "-pix_fmt yuv420p -c:v mpeg2video -q 2 -bf 2"},
      {"mpeg4.avi", "-pix_fmt yuv420p -c:v mpeg4 -q 2 -bf 2"},
      {"ffv1.mkv", "-pix_fmt gray -c:v ffv1"},
      {"rgb.avi", "-pix_fmt bgr24 -c:v rawvideo"},
      {"plain.y4m", "-pix_fmt yuv420p"},
  }));
  CAPTURE(encoding.name);
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode(encoding.name, encoding.arguments);
  const Reading reading = read_clip(clip);
  check_pattern(reading, 12);
  CHECK(reading.warnings.empty());
  CHECK(reading.info.fps == Approx(clip_fps));
  CHECK(reading.info.decoder == video::Decoder::ffmpeg);
  check_same(reading, read_through_pipe(clip));

  video::Options options;
  options.decoder = video::Decoder::opencv;
  const Reading by_opencv = read_clip(clip, options);
  CHECK(by_opencv.warnings.empty());
  check_same(reading, by_opencv, 1.5);
}

TEST_CASE("rotation and flip tags give the picture that a player shows") {
  const ClipFolder folder;
  folder.encode("a.mp4", "-vf setsar=2 -pix_fmt yuv420p -crf 12", 2);
  const auto abcd = GENERATE(values<std::array<int, 4>>({{1, 0, 0, 1},
                                                         {0, 1, -1, 0},
                                                         {-1, 0, 0, -1},
                                                         {0, -1, 1, 0},
                                                         {-1, 0, 0, 1},
                                                         {1, 0, 0, -1},
                                                         {0, 1, 1, 0},
                                                         {0, -1, -1, 0}}));
  CAPTURE(abcd);
  set_display_matrix(folder, "a.mp4", abcd);
  // ISO 14496-12 shows (x, y) at (a·x + c·y, b·x + d·y).
  const auto [a, b, c, d] = abcd;
  const GrayImage stored = pattern_frame(0);
  const GrayImage shown =
      a == 0 ? allocate_image(clip_height, clip_width) : allocate_image(clip_width, clip_height);
  for (int y = 0; y < clip_height; ++y) {
    for (int x = 0; x < clip_width; ++x) {
      shown.row(b * x + d * y +
                (b + d < 0 ? shown.height - 1 : 0))[a * x + c * y + (a + c < 0 ? shown.width - 1 : 0)] =
          stored.row(y)[x];
    }
  }
  for (const video::Decoder decoder : {video::Decoder::ffmpeg, video::Decoder::opencv}) {
    video::Options options;
    options.decoder = decoder;
    const Reading reading = read_clip(folder / "a.mp4", options);
    CHECK(difference(reading.frames.at(0).image, shown) < coding_error);
    CHECK(reading.info.mirrored == (a * d < b * c));
    CHECK(reading.info.pixel_aspect == Approx(a == 0 ? 0.5 : 2));
    if (b == 1 && c == -1) CHECK(reading.info.rotation == 90);
  }
}

TEST_CASE("full and limited range, at 8 and 10 bits, give the same gray") {
  const std::string arguments =
      GENERATE("-vf scale=out_range=tv -color_range tv -pix_fmt yuv420p -c:v libx264",
               "-pix_fmt yuvj420p -c:v libx264",
               "-vf scale=out_range=tv -color_range tv -pix_fmt yuv444p10le -c:v libx264",
               "-vf scale=out_range=pc -color_range pc -pix_fmt yuv420p10le -c:v libx264",
               "-vf scale=out_range=tv -color_range tv -pix_fmt yuyv422 -c:v rawvideo");
  CAPTURE(arguments);
  const ClipFolder folder;
  const Reading reading = read_clip(folder.encode("a.mkv", arguments + " -qp 0", 1));
  CHECK(difference(reading.frames.at(0).image, pattern_frame(0)) < 0.6);
}

TEST_CASE("sound, subtitles, timecode and cover art are passed over, in any order") {
  const ClipFolder folder;
  folder.write_pgm("cover.pgm", pattern_frame(40, 320, 240));
  folder.write("words.srt", "1\n00:00:00,000 --> 00:00:00,400\nhello\n");
  const std::string name = GENERATE("a.mp4", "a.mkv");
  // AAC starts before zero, and FFmpeg 4 writes wrong times to an MKV unless they are moved past that.
  check_pattern(read_clip(folder.encode(
                    name,
                    "-f lavfi -i sine=d=2 -i cover.pgm -i words.srt -map 1 -map 2 -map 3 -map 0 -c:v:0 mjpeg "
                    "-disposition:v:0 attached_pic -c:v:1 libx264 -pix_fmt:v:1 yuv420p -crf 12 -c:a aac" +
                        std::string(name == "a.mp4" ? " -c:s mov_text -timecode 01:00:00:00"
                                                    : " -output_ts_offset 1"))),
                12);
}

TEST_CASE("odd sizes, one frame and an 8x8 picture read like any other") {
  const ClipFolder folder;
  const Reading odd =
      read_clip(folder.encode("odd.webm", "-pix_fmt yuv420p -c:v libvpx-vp9 -crf 10 -b:v 0", 3, 97, 63));
  CHECK(std::pair(odd.info.width, odd.info.height) == std::pair(97, 63));
  check_pattern(odd, 3);
  check_pattern(read_clip(folder.encode("one.mp4", "-pix_fmt yuv420p -crf 12", 1)), 1);
  check_pattern(read_clip(folder.encode("tiny.mp4", "-pix_fmt yuv420p -qp 0", 3, 8, 8)), 3);
}

TEST_CASE("an interlaced clip counts frames, and shows the earlier field of each") {
  const ClipFolder folder;
  const std::string order = GENERATE("tff", "bff");
  const Reading reading = read_clip(folder.encode(
      "a.ts",
      "-vf interlace=scan=" + order + ":lowpass=0 -flags +ildct+ilme -pix_fmt yuv420p -c:v libx264 -crf 8"));
  REQUIRE(reading.frames.size() == 6);
  for (const Frame& frame : reading.frames) {
    CHECK(frame.time == Approx(2.0 * frame.index / clip_fps));
    CHECK(difference(frame.image, pattern_frame(2 * frame.index)) < coding_error);
  }
  CHECK_THAT(reading.warnings, Catch::Contains("interlaced"));
}

TEST_CASE("a change of size is scaled to the first size and reported") {
  const ClipFolder folder;
  const std::string large = read_file(folder.encode("large.h264", "-pix_fmt yuv420p -crf 12", 6));
  const std::string small = read_file(folder.encode(
      "small.h264", "-vf trim=start_frame=6,setpts=N/25/TB -pix_fmt yuv420p -crf 8", 12, 64, 48));
  video::Options options;
  options.decoder = GENERATE(video::Decoder::ffmpeg, video::Decoder::opencv);
  const Reading reading = read_clip(folder.write("both.h264", large + small), options);
  CHECK(reading.info.width == clip_width);
  check_pattern(reading, 12);
  CHECK_THAT(reading.warnings, Catch::Contains("64x48 at frame 6"));
}

TEST_CASE("a file is read whatever its name") {
  const ClipFolder folder;
  const std::string bytes = read_file(folder.encode("a.mp4", "-pix_fmt yuv420p -crf 12", 3));
  const std::filesystem::path previous = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  for (const char* name :
       {"take:1.mp4", "two words.MP4", "100%.mp4", "shot%04d.mp4", "-dash.mp4", "größe 東京.mp4",
        "file:a.mov", "concat:a.mp4|a.mp4", "no_extension", "wrong.avi", "wrong.txt"}) {
    CAPTURE(name);
    folder.write(name, bytes);
    video::Options options;
    check_pattern(read_clip(name, options), 3);
    options.decoder = video::Decoder::opencv;
    check_pattern(read_clip(name, options), 3);
  }
  std::filesystem::current_path(previous);
}

}  // namespace lktrack::test
