// Damage of which FFmpeg reports nothing.

#include <catch2/catch.hpp>
#include <numeric>
#include <random>

#include "clips.hpp"

namespace lktrack::test {
namespace {

using Indices = std::vector<std::int64_t>;

constexpr std::string_view cluster_id = "\x1f\x43\xb6\x75";
constexpr const char* clusters_of_10 =
    "-pix_fmt yuv420p -c:v libx264 -crf 12 -g 10 -sc_threshold 0 -cluster_time_limit 390";

std::size_t find_nth(const std::string& bytes, std::string_view wanted, int n) {
  std::size_t place = bytes.find(wanted);
  while (n-- > 0) place = bytes.find(wanted, place + 1);
  REQUIRE(place != std::string::npos);
  return place;
}

std::string flipped(std::string bytes, std::size_t bit) {
  bytes.at(bit / 8) = static_cast<char>(bytes.at(bit / 8) ^ 1 << bit % 8);
  return bytes;
}

Indices all_but(int frames, int first_lost, int lost) {
  Indices indices(frames);
  std::iota(indices.begin(), indices.end(), 0);
  indices.erase(indices.begin() + first_lost, indices.begin() + first_lost + lost);
  return indices;
}

void check_in_place(const Reading& reading, const Indices& expected) {
  CHECK_FALSE(reading.damage.empty());
  REQUIRE(reading.indices() == expected);
  for (const Frame& frame : reading.frames) {
    REQUIRE(frame.time == Approx(frame.index / clip_fps).margin(1e-6));
    REQUIRE(difference(frame.image, pattern_frame(frame.index)) < coding_error);
  }
}

}  // namespace

TEST_CASE("no bit of a Matroska cluster's id loses frames in silence or renumbers the rest") {
  const ClipFolder folder;
  const std::string bytes = read_file(folder.encode("a.mkv", clusters_of_10, 25));
  for (const int cluster : {0, 1, 2}) {
    for (std::size_t bit = 0; bit < 32; bit += cluster == 0 ? 1 : 5) {
      CAPTURE(cluster, bit);
      const std::string damaged = flipped(bytes, 8 * find_nth(bytes, cluster_id, cluster) + bit);
      check_in_place(read_clip(folder.write("b.mkv", damaged)),
                     all_but(25, 10 * cluster, cluster < 2 ? 10 : 5));
    }
  }
}

TEST_CASE("an AVI file keeps its numbers when its first chunk is lost") {
  const ClipFolder folder;
  const std::string bytes = read_file(folder.encode("a.avi", "-pix_fmt yuvj420p -c:v mjpeg -q 2"));
  const std::string damaged = flipped(bytes, 8 * (find_nth(bytes, "movi00dc", 0) + 4) + 6);
  check_in_place(read_clip(folder.write("b.avi", damaged)), all_but(12, 0, 1));
}

TEST_CASE("a late start, uneven times, sound and an alpha plane are not damage") {
  const std::string arguments =
      GENERATE("-pix_fmt yuv420p -c:v libx264 -c:a mp3 -output_ts_offset 1.4",
               "-pix_fmt yuva420p -c:v libvpx -auto-alt-ref 0 -c:a libopus",
               "-pix_fmt yuv420p -c:v libx265 -g 8 -x265-params log-level=none -c:a aac");
  CAPTURE(arguments);
  const ClipFolder folder;
  const Reading reading = read_clip(folder.encode(
      "a.mkv", "-f lavfi -i sine=d=1 -vf 'select=mod(n\\,5)' -vsync vfr -cluster_time_limit 200 " + arguments,
      25));
  CHECK(reading.damage.empty());
  CHECK(reading.indices() == all_but(20, 0, 0));
}

TEST_CASE("an HEVC picture that the decoder passes over is missed") {
  const ClipFolder folder;
  const std::string bytes = read_file(folder.encode(
      "a.ts",
      "-pix_fmt yuv420p -c:v libx265 -crf 12 -x265-params log-level=none:bframes=0:keyint=6:open-gop=0"));
  // The sixth picture's slice, which now names a parameter set that does not exist.
  const std::size_t slice = find_nth(bytes, std::string_view("\0\0\1\2\1", 5), 4) + 5;
  check_in_place(read_clip(folder.write("b.ts", flipped(bytes, 8 * slice + 6))), all_but(12, 5, 1));
}

TEST_CASE("an image that is decoded only in part is reported") {
  const auto [extension, arguments] = GENERATE(table<std::string, std::string>(
      {{"exr", "-compression zip1"}, {"tif", "-pix_fmt rgb24 -compression_algo deflate"}}));
  const ClipFolder folder;
  const std::filesystem::path pattern = folder.encode("%d." + extension, arguments + " -start_number 0", 3);
  const std::string name = "1." + extension;
  std::string bytes = read_file(folder / name);
  folder.write(name, bytes.replace(bytes.size() / 2, 8, 8, 'x'));
  const Reading reading = read_clip(pattern);
  CHECK_THAT(reading.damage, Catch::Contains(name));
  CHECK(reading.indices() == Indices{0, 2});
}

TEST_CASE("flipped bits give the same frames whatever the threads", "[slow]") {
  const std::string codec = GENERATE("libvpx -b:v 300k", "libtheora -q 6", "mpeg4 -bf 2",
                                     "libx265 -x265-params log-level=none:info=0:ctu=16");
  const ClipFolder folder;
  const std::string bytes =
      read_file(folder.encode("a.mkv", "-vf noise=alls=12 -pix_fmt yuv420p -g 24 -c:v " + codec, 50));
  const std::size_t start = find_nth(bytes, cluster_id, 0) + bytes.size() / 8;
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    std::string damaged = bytes;
    for (int i = 0; i < 20; ++i)
      damaged = flipped(damaged, 8 * start + random() % (8 * (bytes.size() - start)));
    video::Options options;
    options.threads = 1;
    const Reading alone = read_clip(folder.write("b.mkv", damaged), options);
    for (const int threads : {3, 16}) {
      CAPTURE(codec, seed, threads);
      options.threads = threads;
      check_same(alone, read_clip(folder / "b.mkv", options));
    }
  }
}

}  // namespace lktrack::test
