#include <opencv2/imgproc.hpp>

#include <algorithm>

#include "renderer/conditions.hpp"
#include "tracking/tracking_support.hpp"

using namespace lktrack;
using namespace lktrack::test;

namespace {

constexpr int shot_width = 320, shot_height = 200;

std::vector<Frame> shoot(const char* preset, int frames, const render::Conditions& conditions = {}) {
  render::Renderer renderer(render::preset_under(conditions, preset, frames, shot_width, shot_height, 3));
  return render_all(renderer);
}

cv::Mat pixels_of(const Frame& frame) {
  return {shot_height, shot_width, CV_8U, frame.image.pixels.get()};
}

std::vector<std::int64_t> cuts_of(const std::vector<FrameTracks>& result) {
  std::vector<std::int64_t> cuts;
  for (const FrameTracks& frame : result) {
    if (frame.cut) cuts.push_back(frame.frame);
  }
  return cuts;
}

/// One cut, within the transition of `length` frames in the middle of the clip, and good tracks around it.
void check_split(const std::vector<FrameTracks>& result, int length) {
  const auto first = std::ssize(result) / 2 - length / 2 - 1, last = first + length + 2;
  const std::vector<std::int64_t> cuts = cuts_of(result);
  REQUIRE(cuts.size() == 1);
  CHECK(cuts[0] > first);
  CHECK(cuts[0] <= last);
  int crossing = 0, undescribed = 0;
  for (const auto& [id, history] : by_track(result)) {
    crossing += history.front().frame < cuts[0] && history.back().frame >= cuts[0];
    undescribed +=
        std::ranges::count(result[history.front().frame].descriptors, id, &TrackDescriptor::track_id) != 1;
  }
  CHECK(crossing == 0);
  CHECK(undescribed == 0);
  CHECK(result[first].observations.size() > 200);
  CHECK(result[last].observations.size() > 200);
}

}  // namespace

TEST_ON_DEVICES(dissolves_split, "a dissolve ends a shot", "[slow]") {
  const auto [preset, length] =
      GENERATE(table<const char*, int>({{"walk", 5}, {"static", 12}, {"forward", 24}, {"pan", 60}}));
  CAPTURE(preset, length);
  check_split(track(device, {.max_features = 400}, shoot(preset, length + 20, {.dissolve = length})), length);
}

TEST_ON_DEVICES(fades_split, "a fade through black or white ends a shot", "") {
  const auto [length, white] = GENERATE(table<int, bool>({{6, false}, {14, true}, {40, false}}));
  CAPTURE(length, white);
  const std::vector<Frame> frames = shoot("walk", length + 20, {.fade = length});
  for (const Frame& frame : frames) {
    if (white) cv::bitwise_not(pixels_of(frame), pixels_of(frame));
  }
  check_split(track(device, {.max_features = 400}, frames), length);
}

TEST_ON_DEVICES(seeds_end_at_dissolves, "given points end in a dissolve, and later ones keep their ids", "") {
  TrackerOptions options{.max_features = 400};
  for (int frame = 0; frame < 30; ++frame)
    options.seeds.push_back({frame, frame, 20 + 9.0F * static_cast<float>(frame), 100, {}});
  const std::vector<FrameTracks> result = track(device, options, shoot("static", 32, {.dissolve = 12}));
  check_split(result, 12);
  auto tracks = by_track(result);
  for (int frame = 0; frame < 30; ++frame) CHECK(tracks[frame].at(0).frame == frame);
}

TEST_ON_DEVICES(other_changes_do_not_split, "exposure, blur, an occluder and a blackout end no shot",
                "[slow]") {
  const std::string change = GENERATE("darker", "brighter", "blur", "occluder", "blackout");
  CAPTURE(change);
  const std::vector<Frame> frames = shoot("walk", 32);
  const cv::Mat occluder = pixels_of(draw(0, shot_width, shot_height, waves)).clone();
  for (const Frame& frame : frames) {
    const int index = static_cast<int>(frame.index);
    const double amount = std::max(0.0, 1 - std::abs(index - 16) / 8.0);
    cv::Mat pixels = pixels_of(frame);
    if (amount == 0) continue;
    if (change == "darker") pixels *= 1 - 0.8 * amount;
    if (change == "brighter") pixels *= 1 + 1.5 * amount;
    if (change == "blur") cv::GaussianBlur(pixels, pixels, {}, 5 * amount);
    if (change == "blackout" && amount > 0.5) pixels = 0;
    if (change == "occluder") {
      const int edge = (index - 8) * shot_width / 8;
      const cv::Range covered(std::max(edge - shot_width, 0), std::min(edge, shot_width));
      occluder.colRange(covered + (shot_width - edge)).copyTo(pixels.colRange(covered));
    }
  }
  CHECK(cuts_of(track(device, {.max_features = 400}, frames)).empty());
}
