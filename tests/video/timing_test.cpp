#include <catch2/catch.hpp>

#include "clips.hpp"
#include "core/errors.hpp"
#include "support/has_message.hpp"
#include "video/timing/timestamps.hpp"

namespace lktrack::test {

TEST_CASE("times start at 0 whatever the container's first time") {
  const ClipFolder folder;
  const std::string name = GENERATE("a.mp4", "a.mkv", "a.ts");
  check_pattern(read_clip(folder.encode(name, "-pix_fmt yuv420p -c:v libx264 -crf 12 -output_ts_offset 100")),
                12);
}

TEST_CASE("an edit list hides the frames before the cut") {
  const ClipFolder folder;
  folder.encode("whole.mp4", "-pix_fmt yuv420p -crf 12", 20);
  folder.ffmpeg("-ss 0.2 -i whole.mp4 -c copy cut.mp4");
  video::Options options;
  options.decoder = GENERATE(video::Decoder::ffmpeg, video::Decoder::opencv);
  const Reading reading = read_clip(folder / "cut.mp4", options);
  REQUIRE(reading.frames.size() == 15);
  CHECK(reading.info.declared_frames == 15);
  CHECK(reading.damage.empty());
  CHECK(reading.frames[0].time == 0);
  CHECK(difference(reading.frames[0].image, pattern_frame(5)) < coding_error);
}

TEST_CASE("variable and repeated timestamps are kept, and no frame is added or dropped") {
  const ClipFolder folder;
  const std::string encoder = "-fps_mode passthrough -enc_time_base 1/1000 -pix_fmt yuv420p ";
  // From version 7, setpts leaves the last frame no duration, so an edit list would hide it.
  const Reading variable = read_clip(
      folder.encode("a.mp4", "-vf 'settb=1/1000,setpts=N*N*10' " + encoder + "-crf 12 -use_editlist 0"));
  folder.encode("even.webm", encoder + "-c:v libvpx");
  folder.ffmpeg("-i even.webm -c copy -bsf:v 'setts=ts=floor(N/2)*80' repeated.webm");
  const Reading repeated = read_clip(folder / "repeated.webm");
  REQUIRE(variable.frames.size() == 12);
  REQUIRE(repeated.frames.size() == 12);
  CHECK((variable.damage + repeated.damage).empty());
  for (int i = 0; i < 12; ++i) {
    CHECK((variable.frames[i].index == i && repeated.frames[i].index == i));
    CHECK(variable.frames[i].time == Approx(0.01 * i * i));
    CHECK(repeated.frames[i].time == Approx(0.04 * (i - i % 2)));
  }
}

TEST_CASE("a stream without timestamps takes its declared rate, or says that it has none") {
  const ClipFolder folder;
  const Reading declared =
      read_clip(folder.encode("a.h264", "-vf settb=1/60,setpts=N -r 60 -frames:v 12 -pix_fmt yuv420p"));
  CHECK(declared.frames.back().time == Approx(11 / 60.0));
  CHECK(declared.warnings.empty());
  const Reading undeclared = read_clip(folder.encode("a.mjpeg", "-pix_fmt yuvj420p"));
  CHECK(undeclared.frames.back().time == Approx(11 / 30.0));
  CHECK_THAT(undeclared.warnings, Catch::Contains("--fps"));
}

TEST_CASE("times go on where joined recordings start again") {
  const ClipFolder folder;
  const std::string part = read_file(folder.encode("a.ts", "-pix_fmt yuv420p -c:v libx264", 20));
  const Reading reading = read_clip(folder.write("joined.ts", part + part));
  REQUIRE(reading.frames.size() == 40);
  CHECK(reading.damage.empty());
  CHECK(reading.frames.back().index == 39);
  CHECK(reading.frames.back().time == Approx(39 / clip_fps));
  CHECK_THAT(reading.warnings, Catch::Contains("jump back at frame 20"));
}

TEST_CASE("lists of times read as their datasets write them") {
  const auto [text, first] = GENERATE(table<std::string, double>({
      {"# color images\n# timestamp filename\n1305031102.175304 rgb/a.png\n1305031102.225304 rgb/b.png\n",
       1305031102.175304},
      {"#timestamp [ns],filename\r\n1403636579763555584,a.png\r\n1403636579813555584,b.png\r\n",
       1403636579.763555584},
      {"1403636579763555584\n1403636579813555584", 1403636579.763555584},
      {"1403636579763555\n1403636579813555", 1403636579.763555},
      {"7000000000\n7050000000\n", 7},
      {"0.000000e+00\n5.000000e-02\n\n", 0},
      {"2011-09-26 13:02:25.964389445\n2011-09-26 13:02:26.014389445\n", 1317042145.964389445},
      {"00000 1465292.50 20.0\n00001 1465292.55 20.0\n", 1465292.5},
      {"\xEF\xBB\xBFMy times\ntime;name\n1,5;a.png\n;\n1,55;b.png\n", 1.5},
      {"1,5\n1,55\n", 1.5},
      {"name,Time [ms]\na.png,1500\nb.png,1550\n", 1.5},
      {"# [ms]\n100\n150\n", 0.1},
  }));
  CAPTURE(text);
  const std::vector<double> times = video::parse_timestamps(text, "list");
  REQUIRE(times.size() == 2);
  CHECK(std::abs(times[0] - first) < 1e-6);
  CHECK(times[1] - times[0] == Approx(0.05).margin(1e-6));
}

TEST_CASE("a bad list of times is refused with its line") {
  const auto [text, message] =
      GENERATE(table<std::string, std::string>({{"0.0\nnan\n", "list, line 2"},
                                                {"0.0\n0.2\n0.1\n", "list, line 3"},
                                                {"# nothing\n", "no times"},
                                                {"time,name\nnan,a.png\n0.1,b.png\n", "list, line 2"},
                                                {"1,305,031.1\n1,305,031.2\n1,305,031.3\n", "thousands"},
                                                {"0\n33\n66\n", "unit is unclear"}}));
  CHECK_THROWS_MATCHES(video::parse_timestamps(text, "list"), InputError, has_message(message));
}

TEST_CASE("a rate or a list replaces the clip's times") {
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode("a.mp4", "-pix_fmt yuv420p", 3);
  video::Options options;
  options.fps = 240;
  CHECK(read_clip(clip, options).frames.at(2).time == Approx(2 / 240.0));
  options.timestamps = folder.write("times.txt", "100.0\n100.5\n100.75\n");
  options.fps.reset();
  options.start = video::parse_position("0.5s");
  const Reading listed = read_clip(clip, options);
  CHECK(listed.indices() == std::vector<std::int64_t>{1, 2});
  CHECK(listed.frames.at(1).time == 100.75);

  folder.write("times.txt", "100.0\n100.5\n");
  CHECK_THROWS_MATCHES(read_clip(clip, options), InputError, has_message("2 times"));
  CHECK_THAT(read_clip(folder.encode("a.h264", "-pix_fmt yuv420p", 3), options).damage,
             Catch::Contains("no time for frame 2"));
  folder.write("times.txt", "100.0\n100.5\n101.0\n101.5\n");
  CHECK_THAT(read_clip(clip, options).warnings, Catch::Contains("4 times"));
}

}  // namespace lktrack::test
