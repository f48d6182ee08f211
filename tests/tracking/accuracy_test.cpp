#include <algorithm>

#include "tracking/tracking_support.hpp"

using namespace lktrack;
using namespace lktrack::test;

namespace {

/// The share of the tracks in one frame that are in another.
double survival(const FrameTracks& from, const FrameTracks& to) {
  const auto kept = std::ranges::count_if(from.observations,
                                          [&](const Observation& seen) { return find(to, seen.track_id); });
  return static_cast<double>(kept) / static_cast<double>(from.observations.size());
}

bool has_cut(const std::vector<FrameTracks>& frames) {
  return std::ranges::any_of(frames, &FrameTracks::cut);
}

TrackerOptions few_features() {
  return {.max_features = 250};
}

}  // namespace

TEST_ON_DEVICES(no_drift, "tracks do not drift as plain LK does", "[slow]") {
  render::Renderer renderer(render::preset(GENERATE("walk", "zoom"), 61, 400, 240));
  const std::vector<Frame> frames = render_all(renderer);
  TrackerOptions options = few_features();
  render::TrackErrors affine(renderer, track(device, options, frames));
  options.motion_model = MotionModel::translation;
  render::TrackErrors plain(renderer, track(device, options, frames));
  CHECK(affine.by_age[60].size() > 30);
  CHECK(quantile(affine.by_age[30], 0.5) < 0.1);
  CHECK(quantile(affine.by_age[60], 0.5) < 0.15);
  CHECK(quantile(affine.all, 0.98) < 2);
  CHECK(quantile(plain.by_age[60], 0.5) > 3 * quantile(affine.by_age[60], 0.5));
}

TEST_ON_DEVICES(renewal_holds, "a renewed patch stays on its point", "") {
  std::vector<Frame> frames(40);
  const auto zoom = [](int frame) { return std::pow(1.025, frame); };
  for (int i = 0; i < 40; ++i) {
    frames[i] =
        draw(i, 160, 160, [&](double x, double y) { return waves((x - 80) / zoom(i), (y - 80) / zoom(i)); });
  }
  const std::vector<FrameTracks> result = track(device, {.max_features = 200}, frames);
  std::vector<double> errors;
  for (const Observation& first : result[0].observations) {
    const Observation* last = find(result[39], first.track_id);
    if (last)
      errors.push_back(
          std::hypot(last->x - 80 - zoom(39) * (first.x - 80), last->y - 80 - zoom(39) * (first.y - 80)));
  }
  CHECK(errors.size() > 15);
  CHECK(quantile(errors, 0.9) < 0.15);
}

TEST_ON_DEVICES(occlusion_ends, "occluded tracks end and say why", "") {
  render::Renderer renderer(render::preset("mover", 30, 400, 240));
  render::TrackErrors errors(renderer, track(device, few_features(), render_all(renderer)));
  CHECK(errors.endings[TrackEnd::occluded] > 20);
  CHECK(errors.endings[TrackEnd::left_image] > 0);
  CHECK(errors.hidden < 0.01 * static_cast<double>(errors.all.size()));
  CHECK(quantile(errors.all, 0.98) < 2);
}

TEST_ON_DEVICES(exposure_is_borne, "jumps in exposure end few tracks", "") {
  render::Clip clip = render::preset("pan", 8, 320, 200);
  clip.exposure = [](int frame) { return std::array{1.0, 0.4, 1.3, 0.25}[frame % 4]; };
  render::Renderer renderer(clip);
  const std::vector<FrameTracks> result = track(device, few_features(), render_all(renderer));
  CHECK(survival(result[0], result[7]) > 0.85);
  CHECK(quantile(render::TrackErrors(renderer, result).all, 0.95) < 0.25);
  CHECK(!has_cut(result));
}

TEST_ON_DEVICES(gaps_are_bridged, "tracks outlast flashed, black and blurred frames", "") {
  render::Clip clip = render::preset("pan", 12, 320, 200);
  const int kind = GENERATE(0, 1, 2);
  const auto bad = [](int frame) { return frame >= 4 && frame < 7; };
  if (kind < 2) clip.exposure = [=](int frame) { return bad(frame) ? 30.0 * kind : 1; };
  if (kind == 2) clip.shutter = [=](int frame) { return bad(frame) ? 0.2 : 0; };
  render::Renderer renderer(clip);
  const std::vector<FrameTracks> result = track(device, few_features(), render_all(renderer));
  CAPTURE(kind);
  CHECK(survival(result[3], result[11]) > 0.7);
  CHECK(quantile(render::TrackErrors(renderer, result).by_age[11], 0.9) < 0.3);
  if (kind < 2) CHECK(result[5].observations.empty());
  CHECK(!has_cut(result));
  for (const FrameTracks& frame : result) CHECK(frame.observations.size() <= 250);
}

TEST_ON_DEVICES(jolts_are_followed, "a jolt of a third of the picture keeps the tracks in view", "") {
  render::Clip clip = render::preset("pan", 5, 320, 200);
  clip.shots[0].path = [pan = clip.shots[0].path](double t) { return pan(t > 0.08 ? t + 1.1 : t); };
  render::Renderer renderer(clip);
  const std::vector<FrameTracks> result = track(device, few_features(), render_all(renderer));
  CHECK(survival(result[2], result[3]) > 0.45);
  CHECK(quantile(render::TrackErrors(renderer, result).all, 0.98) < 1);
  CHECK(!has_cut(result));
}

TEST_ON_DEVICES(driving_is_followed, "fast forward motion keeps the picture full", "") {
  render::Clip clip = render::preset("forward", 90, 320, 200);
  clip.fps = 4;
  clip.shots[0].frames = 10;
  render::Renderer renderer(clip);
  const std::vector<FrameTracks> result = track(device, few_features(), render_all(renderer));
  for (int i = 1; i < 10; ++i)
    CHECK(survival(result[i - 1], result[i]) * static_cast<double>(result[i - 1].observations.size()) > 125);
  CHECK(quantile(render::TrackErrors(renderer, result).all, 0.95) < 2);
}

TEST_ON_DEVICES(cuts_end_all, "a cut ends all tracks", "") {
  render::Renderer renderer(render::preset("cuts", 12, 320, 200));
  TrackerOptions options = few_features();
  options.motion_model = GENERATE(MotionModel::translation, MotionModel::affine);
  const std::vector<FrameTracks> result = track(device, options, render_all(renderer));
  for (const FrameTracks& frame : result) {
    CHECK(frame.cut == (frame.frame == 4 || frame.frame == 8));
    CHECK(frame.observations.size() > 180);
  }
  for (const auto& [id, history] : by_track(result)) {
    const TimedObservation& last = history.back();
    REQUIRE(history.front().frame / 4 == last.frame / 4);
    REQUIRE((last.seen.end == TrackEnd::cut) == (last.frame == 3 || last.frame == 7));
  }
}
