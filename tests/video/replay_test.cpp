#include <algorithm>
#include <catch2/catch.hpp>

#include "clips.hpp"
#include "core/errors.hpp"
#include "support/has_message.hpp"
#include "video/replay.hpp"

namespace lktrack::test {
namespace {

using Pictures = std::vector<video::ColourFrame>;
using Indices = std::vector<std::int64_t>;
constexpr std::int64_t clip_end = video::Replay::clip_end;

/// Groups of 6 pictures, of which one is in memory.
video::Options with_short_groups() {
  video::Options options;
  options.memory = std::size_t{5} * 3 * clip_width * clip_height;
  options.threads = 1;
  return options;
}

Pictures visited(video::Replay& replay, std::int64_t from, std::int64_t to) {
  Pictures pictures;
  replay.visit(from, to, [&](const video::ColourFrame& frame) {
    pictures.push_back(frame);
    return true;
  });
  return pictures;
}

Indices indices_visited(video::Replay& replay, std::int64_t from, std::int64_t to) {
  Indices indices;
  for (const video::ColourFrame& frame : visited(replay, from, to)) indices.push_back(frame.index);
  return indices;
}

void check_both_directions(const std::filesystem::path& clip, const video::Options& options,
                           std::size_t count) {
  Pictures expected;
  video::Source source(clip, options);
  while (auto frame = source.read_colour()) expected.push_back(std::move(*frame));
  REQUIRE(expected.size() == count);
  const auto is_same = [](const video::ColourFrame& a, const video::ColourFrame& b) {
    return a.index == b.index && a.time == b.time && a.width == b.width && a.bgr == b.bgr;
  };
  video::Replay replay(clip, options);
  Pictures backwards = visited(replay, clip_end, -1);
  std::ranges::reverse(backwards);
  CHECK(std::ranges::equal(backwards, expected, is_same));
  CHECK(replay.damage() == source.damage());
  CHECK(replay.skipped().size() == source.skipped().size());
  CHECK(std::ranges::equal(visited(replay, -1, clip_end), expected, is_same));
  CHECK(replay.first_index() == expected.front().index);
  CHECK(replay.last_index() == expected.back().index);
}

}  // namespace

TEST_CASE("a replay gives the same frames in both directions") {
  const ClipFolder folder;
  const auto [name, arguments] = GENERATE(table<std::string, std::string>(
      {{"closed.mp4", "-g 7 -c:v libx264"},
       {"raw.h264", "-g 7"},
       {"open.ts", "-g 7 -c:v libx264 -x264-params open-gop=1"},
       {"uneven.mkv", "-g 7 -c:v libx264 -vf 'setpts=(N+floor(N/4))/25/TB' -vsync passthrough"}}));
  CAPTURE(name);
  check_both_directions(folder.encode(name, "-pix_fmt yuv420p " + arguments, 30), with_short_groups(), 30);
}

TEST_CASE("a replay of images keeps their gaps and reports their damage") {
  const ClipFolder folder;
  for (int i = 0; i < 26; ++i) {
    if (i != 14) folder.write_pgm("shot/" + std::to_string(100 + i) + ".pgm", pattern_frame(i));
  }
  check_both_directions(folder / "shot", with_short_groups(), 25);
  std::filesystem::resize_file(folder / "shot/104.pgm", 5);
  check_both_directions(folder / "shot", with_short_groups(), 24);
}

TEST_CASE("a visit is inclusive, is clamped to start and end, and can be stopped") {
  const ClipFolder folder;
  const std::filesystem::path clip = folder.encode("a.mp4", "-pix_fmt yuv420p -g 5", 20);
  video::Options options = with_short_groups();
  options.first_frame = 100;
  options.start = video::parse_position("103");
  options.end = video::parse_position("0.61s");
  check_both_directions(clip, options, 13);
  video::Replay replay(clip, options);
  CHECK(indices_visited(replay, 107, 107) == Indices{107});
  CHECK(indices_visited(replay, 105, 0) == Indices{105, 104, 103});
  CHECK(indices_visited(replay, 114, 500) == Indices{114, 115});
  CHECK(indices_visited(replay, 500, 114) == Indices{115, 114});
  CHECK(indices_visited(replay, 116, 500).empty());
  CHECK(indices_visited(replay, 102, 0).empty());
  for (const std::int64_t to : {std::int64_t{0}, clip_end}) {
    int calls = 0;
    replay.visit(109, to, [&](const video::ColourFrame&) { return ++calls < 2; });
    CHECK(calls == 2);
  }
}

TEST_CASE("a replay pairs each frame with its mask, and refuses a pipe") {
  const ClipFolder folder;
  for (int i = 0; i < 14; ++i) {
    GrayImage mask = allocate_image(clip_width, clip_height);
    std::fill_n(mask.pixels.get(), mask.size(), 255);
    mask.row(0)[i] = 0;
    folder.write_pgm("masks/" + std::to_string(i) + ".pgm", mask);
    folder.write_pgm("shot/" + std::to_string(i) + ".pgm", pattern_frame(i));
  }
  video::Options options = with_short_groups();
  options.mask = folder / "masks";
  video::Replay replay(folder / "shot", options);
  int matches = 0;
  const auto count = [&](const video::ColourFrame& frame) {
    matches += replay.mask().row(0)[frame.index] == 0;
    return true;
  };
  replay.visit(13, 0, count);
  replay.visit(4, 13, count);
  CHECK(matches == 24);
  CHECK_THROWS_MATCHES(video::Replay("-", {}), UsageError, has_message("is a pipe"));
}

}  // namespace lktrack::test
