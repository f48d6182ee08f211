#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <random>

#include "clips.hpp"
#include "core/errors.hpp"

namespace lktrack::test {
namespace {

struct Victim {
  const char* name;
  const char* arguments;
};

constexpr Victim victims[] = {
    {"a.mp4", "-pix_fmt yuv420p -c:v libx264 -crf 12 -g 10 -movflags faststart"},
    {"a.mkv", "-pix_fmt yuv420p -c:v libx264 -crf 12 -g 10 -cluster_size_limit 1000"},
    {"a.avi", "-pix_fmt yuvj420p -c:v mjpeg -q 2"},
    {"a.mov", "-pix_fmt yuv420p -c:v libx265 -crf 12 -g 10 -x265-params log-level=none -movflags faststart"},
    {"a.webm", "-pix_fmt yuv420p -c:v libvpx-vp9 -crf 10 -b:v 0 -g 10 -cluster_size_limit 1000"},
    {"b.avi", "-pix_fmt yuv420p -c:v libx264 -crf 12 -g 10"},
    {"a.ts", "-pix_fmt yuv420p -c:v mpeg2video -q 2 -bf 2 -g 10"},
};

video::Options with_threads(int threads) {
  video::Options options;
  options.threads = threads;
  return options;
}

void check_times_follow_indices(const Reading& reading) {
  for (const Frame& frame : reading.frames)
    REQUIRE(frame.time == Approx(frame.index / clip_fps).margin(1e-6));
}

std::string corrupted(std::string bytes, unsigned seed) {
  std::mt19937 random(seed);
  const std::size_t place = random() % bytes.size(),
                    length = std::min<std::size_t>(1 + random() % 600, bytes.size() - place);
  switch (random() % 5) {
    case 0:
      return bytes.substr(0, place);
    case 1:
      return bytes.erase(place, length);
    case 2:
      return bytes.replace(place, length, length, '\0');
    case 3:  // The header.
      for (int i = 0; i < 4; ++i) bytes[random() % 900] = static_cast<char>(random());
      return bytes;
    default:
      for (int i = 0; i < 20; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
      return bytes;
  }
}

}  // namespace

TEST_CASE("a clip that ends before its declared length gives its frames, then says where it broke") {
  const Victim victim = victims[GENERATE(range(0, 6))];
  const ClipFolder folder;
  const std::string bytes = read_file(folder.encode(victim.name, victim.arguments, 50));
  for (int percent = 50; percent < 88; percent += 3) {
    CAPTURE(victim.name, percent);
    const Reading reading =
        read_clip(folder.write(victim.name, bytes.substr(0, bytes.size() * percent / 100)), with_threads(1));
    CHECK_THAT(reading.damage, Catch::Contains(victim.name) && Catch::Contains("cut short after frame"));
    CHECK(reading.frames.size() > 5);
    check_times_follow_indices(reading);
    for (const Frame& frame : reading.frames)
      REQUIRE(difference(frame.image, pattern_frame(frame.index)) < coding_error);
    check_same(reading, read_clip(folder / victim.name, with_threads(8)));
  }
}

TEST_CASE("a recording that declares no length may just stop") {
  const auto [name, arguments] =
      GENERATE(table<std::string, std::string>({{"a.h264", ""},
                                                {"a.ts", "-c:v libx264"},
                                                {"a.mkv", "-c:v libx264 -live 1"},
                                                {"a.mp4", "-g 10 -movflags frag_keyframe+empty_moov"}}));
  const ClipFolder folder;
  const std::string bytes = read_file(folder.encode(name, "-pix_fmt yuv420p -crf 12 " + arguments, 50));
  for (int percent = 50; percent < 88; percent += 3) {
    CAPTURE(name, percent);
    Reading reading = read_clip(folder.write(name, bytes.substr(0, bytes.size() * percent / 100)));
    CHECK(reading.damage.empty());
    REQUIRE(reading.frames.size() > 5);
    // Without timestamps nothing shows whether B-frames are missing before the last two frames.
    if (name == "a.h264") reading.frames.resize(reading.frames.size() - 2);
    for (const Frame& frame : reading.frames) {
      REQUIRE(difference(frame.image, pattern_frame(std::lround(frame.time * clip_fps))) < coding_error);
    }
  }
}

TEST_CASE("damaged frames are skipped, and later ones keep their numbers and times, whatever the threads") {
  const Victim victim = victims[GENERATE(range(0, 7))];
  CAPTURE(victim.name);
  const ClipFolder folder;
  std::string bytes = read_file(folder.encode(victim.name, victim.arguments, 80));
  bytes.replace(bytes.size() * 45 / 100, bytes.size() / 20, bytes.size() / 20, '\0');
  const std::filesystem::path clip = folder.write(victim.name, bytes);
  const Reading reading = read_clip(clip, with_threads(1));
  CHECK_THAT(reading.damage, Catch::Contains(victim.name) && Catch::Contains("damaged at frame"));
  CHECK((reading.frames.size() > 50 && reading.frames.size() < 80));
  check_times_follow_indices(reading);
  REQUIRE(reading.frames.back().index == 79);
  CHECK(difference(reading.frames.back().image, pattern_frame(79)) < coding_error);
  for (const int threads : {3, 16}) check_same(reading, read_clip(clip, with_threads(threads)));

  video::Options unharmed;
  unharmed.end = {false, 10, 0};
  check_pattern(read_clip(clip, unharmed), 11);
  unharmed = {};
  unharmed.start = {false, 70, 0};
  check_pattern(read_clip(clip, unharmed), 10, 70);
}

TEST_CASE("a stream that starts between key frames begins at the first one") {
  const ClipFolder folder;
  const std::string bytes =
      read_file(folder.encode("a.ts", "-pix_fmt yuv420p -c:v libx264 -crf 12 -g 10 -sc_threshold 0", 30));
  const Reading reading = read_clip(folder.write("a.ts", bytes.substr(bytes.size() / 188 / 7 * 188)));
  CHECK(reading.damage.empty());
  REQUIRE(reading.frames.size() == 20);
  CHECK(difference(reading.frames[0].image, pattern_frame(10)) < coding_error);
  CHECK_THAT(reading.warnings, Catch::Contains("first key frame"));
}

TEST_CASE("300 seeded corruptions give ordered frames or an InputError") {
  const ClipFolder folder;
  unsigned seed = 0;
  int readable = 0;
  for (const Victim& victim : victims) {
    const std::string bytes = read_file(folder.encode(victim.name, victim.arguments, 40));
    for (int i = 0; i < 43; ++i, ++seed) {
      CAPTURE(victim.name, seed);
      try {
        const Reading reading =
            read_clip(folder.write(victim.name, corrupted(bytes, seed)), with_threads(1 + i % 2 * 7));
        REQUIRE((!reading.frames.empty() || !reading.damage.empty()));
        const auto disordered = [](const Frame& a, const Frame& b) {
          return b.index <= a.index || !(b.time >= a.time);
        };
        REQUIRE(std::ranges::adjacent_find(reading.frames, disordered) == reading.frames.end());
        REQUIRE(std::ranges::all_of(reading.frames,
                                    [](const Frame& frame) { return std::isfinite(frame.time); }));
        ++readable;
      } catch (const InputError& error) {
        REQUIRE_THAT(error.what(), Catch::Contains(victim.name));
      }
    }
  }
  CHECK(readable > 200);
}

}  // namespace lktrack::test
