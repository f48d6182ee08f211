#include <algorithm>

#include "core/hamming.hpp"
#include "tracking/describer.hpp"
#include "tracking/tracking_support.hpp"

using namespace lktrack;
using namespace lktrack::test;

TEST_ON_DEVICES(corners_are_recognised, "corners are found and recognised after a turn and a change of light",
                "") {
  render::Clip clip = render::preset("static", 2, 320, 320);
  const double angle = to_radians(GENERATE(35, 160));
  clip.shots[0].path = [still = clip.shots[0].path, angle](double t) {
    return still(t) * SE3d{from_rotation_vector(Vec3d{0, 0, t > 0 ? angle : 0}), {t, 0, 0}};
  };
  clip.exposure = [](int frame) { return frame == 0 ? 1 : 0.6; };
  render::Renderer renderer(clip);
  const FrameTracks before = track(device, {.max_features = 400}, {renderer.frame(0)})[0];
  const FrameTracks after = track(device, {.max_features = 400}, {renderer.frame(1)})[0];
  REQUIRE(before.descriptors.size() == before.observations.size());
  int in_view = 0, repeated = 0, recognised = 0;
  for (const TrackDescriptor& old : before.descriptors) {
    const Observation& seen = *find(before, old.track_id);
    const render::SurfacePoint point = renderer.point_under(0, {seen.x, seen.y});
    if (!renderer.visible(1, point)) continue;
    const Vec2d expected = renderer.pixel_of(1, point).value_or(Vec2d{});
    const auto is_there = [&](const Observation& other) {
      return norm(expected - Vec2d{other.x, other.y}) < 1.5;
    };
    const auto nearest = std::ranges::min_element(
        after.descriptors, {}, [&](const TrackDescriptor& other) { return hamming(old.bits, other.bits); });
    ++in_view;
    repeated += std::ranges::any_of(after.observations, is_there);
    recognised += is_there(*find(after, nearest->track_id));
  }
  CHECK(repeated > 0.5 * in_view);
  CHECK(recognised > 0.85 * repeated);
}

TEST_ON_DEVICES(bits_are_balanced, "descriptor bits are balanced and weakly correlated", "") {
  render::Renderer renderer(render::preset("walk", 1, 800, 600));
  const std::vector<TrackDescriptor> descriptors =
      track(device, {.max_features = 2000}, render_all(renderer))[0].descriptors;
  REQUIRE(descriptors.size() == 2000);
  const auto sign = [](const TrackDescriptor& d, int bit) {
    return d.bits[bit / 64] >> bit % 64 & 1 ? 1.0 : -1.0;
  };
  std::vector<double> biases, correlations;
  for (int bit = 0; bit < 256; ++bit) {
    for (int gap = 0; gap < 16; ++gap) {
      double sum = 0;
      for (const TrackDescriptor& d : descriptors)
        sum += sign(d, bit) * (gap == 0 ? 1 : sign(d, (bit + gap) % 256));
      (gap == 0 ? biases : correlations).push_back(std::abs(sum) / 2000);
    }
  }
  CHECK(quantile(biases, 1) < 0.4);
  CHECK(quantile(correlations, 0.9) < 0.2);
}

TEST_ON_DEVICES(descriptors_follow_looks, "descriptors are renewed only when the look changes", "") {
  const auto later_descriptors = [&](double rate, bool wanted) {
    std::vector<Frame> frames(17);
    for (int i = 0; i < 17; ++i) {
      frames[i] = draw(i, 120, 120, [&](double x, double y) {
        return waves((x - 60) / std::pow(rate, i), (y - 60) / std::pow(rate, i));
      });
    }
    TrackerOptions options = seed_grid(120, 120, 45, 12);
    options.descriptors = wanted;
    const std::vector<FrameTracks> result = track(device, options, frames);
    CHECK(result[0].descriptors.size() == (wanted ? 9 : 0));
    std::size_t count = 0;
    for (int i = 1; i < 17; ++i) count += result[i].descriptors.size();
    return count;
  };
  CHECK(later_descriptors(1, true) == 0);
  CHECK(later_descriptors(1.04, true) >= 9);
  CHECK(later_descriptors(1.04, false) == 0);
}

TEST_ON_DEVICES(descriptors_are_restored,
                "the tracks and pictures alone give the tracker's descriptors again", "") {
  render::Renderer renderer(render::preset("forward", 14, 240, 180));
  const std::vector<Frame> frames = render_all(renderer);
  const TrackerOptions options{.max_features = 300};
  tracking::Describer describer(options, 240, 180, 300), misled(options, 240, 180, 300);
  describer.open(device);
  misled.open(device);
  std::size_t renewed = 0;
  for (const FrameTracks& tracked : track(device, options, frames)) {
    FrameTracks restored{tracked.frame, tracked.time, false, tracked.observations, {}}, wrong = restored;
    describer.describe(frames[tracked.frame].image, restored);
    misled.describe(frames[13 - tracked.frame].image, wrong);
    CHECK(std::ranges::equal(restored.descriptors, tracked.descriptors, [](const auto& a, const auto& b) {
      return a.track_id == b.track_id && a.bits == b.bits;
    }));
    for (const TrackDescriptor& descriptor : tracked.descriptors)
      renewed += tracked.frame > 0 && descriptor.track_id < 100;
  }
  CHECK(renewed > 10);
  CHECK(describer.tracks_fit_pictures());
  CHECK_FALSE(misled.tracks_fit_pictures());
}
