#include <zlib.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <opencv2/core.hpp>
#include <random>
#include <set>

#include "export/report/held_tracks.hpp"
#include "export/report/reduced_video.hpp"

namespace lktrack::exports {
namespace {

/// The first column of the packed form.
std::set<std::int64_t> held_ids(const PackedTracks& packed) {
  std::vector<Bytef> bytes(1 << 20);
  uLongf size = bytes.size();
  REQUIRE(uncompress(bytes.data(), &size, reinterpret_cast<const Bytef*>(packed.bytes.data()),
                     packed.bytes.size()) == Z_OK);
  std::set<std::int64_t> ids;
  std::int64_t id = 0;
  for (int at = 0, shift = 0; ids.size() < packed.count; ++at) {
    id += static_cast<std::int64_t>(bytes.at(at) & 127) << shift;
    shift = bytes[at] < 128 ? 0 : shift + 7;
    if (shift == 0) ids.insert(id);
  }
  return ids;
}

TEST_CASE("the report's tracks fit their room, losing precision first and the worst tracks last") {
  const bool is_measured = GENERATE(true, false);
  Solution solution;
  for (int id = 0; id < 3000; ++id) {
    const double rmse = id % 10 == 7 ? 5 : 0.1;
    if (is_measured) solution.residuals.push_back({id, 0, 0, 19, 20, rmse, TrackRole::scene});
    solution.landmarks.push_back({0, {0, 0, 1}, {id}, is_measured ? 0.1 : rmse});
  }
  HeldTracks tracks(solution);
  std::mt19937 random(1);
  for (int frame = 0; frame < 20; ++frame) {
    FrameTracks seen;
    for (int id = 0; id < 3000; ++id)
      seen.observations.push_back({id, (random() % 100) / 50.0F, (random() % 100) / 50.0F});
    tracks.add(seen, true);
  }
  const video::ClipInfo clip;
  const std::vector<std::string> warnings;
  const Scene scene({"", clip, solution, 0, warnings});
  const std::vector<Placement> placements(1);

  const PackedTracks whole = tracks.pack(scene, placements, 1 << 20);
  CHECK((whole.count == 3000 && whole.steps == 8));
  const PackedTracks coarse = tracks.pack(scene, placements, whole.bytes.size() - 1);
  CHECK((coarse.count == 3000 && coarse.steps == 4));
  const PackedTracks thinned = tracks.pack(scene, placements, coarse.bytes.size() / 2);
  CHECK(thinned.bytes.size() <= coarse.bytes.size() / 2);
  CHECK((thinned.count > 1200 && tracks.total() == 3000));
  const std::set<std::int64_t> ids = held_ids(thinned);
  CHECK(std::ranges::count(ids, 7, [](std::int64_t id) { return id % 10; }) == 300);
  CHECK(std::distance(ids.lower_bound(2000), ids.end()) > 300);
}

TEST_CASE("the report's video fits its room, and is the same each time") {
  const auto encode = [](std::size_t most_bytes) {
    const io::OutputFile page("/dev/null");
    video::ClipInfo clip;
    clip.width = 321;
    clip.height = 241;
    ReducedVideo video(page, clip, 90, 30, most_bytes);
    cv::Mat wall(400, 500, CV_8UC3);
    cv::RNG(1).fill(wall, cv::RNG::UNIFORM, 0, 256);
    for (int frame = 0; frame < 90; ++frame) video.add(wall(cv::Rect(frame, frame / 2, 321, 241)));
    return video.finish();
  };
  const std::string bytes = encode(60'000);
  CHECK((bytes.size() > 20'000 && bytes.size() < 60'000));
  CHECK((encode(60'000) == bytes));
}

}  // namespace
}  // namespace lktrack::exports
