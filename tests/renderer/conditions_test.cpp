#include "renderer/conditions.hpp"

#include <algorithm>
#include <catch2/catch.hpp>

#include "renderer/presets.hpp"
#include "renderer/renderer.hpp"

namespace lktrack::render {
namespace {

constexpr int width = 160, height = 120;

Renderer noiseless(Conditions conditions, std::string_view name = "walk") {
  conditions.noise = 0;
  Clip clip = preset_under(conditions, name, 40, width, height);
  if (conditions.fade == 0) clip.exposure = {};
  return Renderer(clip);
}

double share_unchanged(Renderer renderer) {
  const GrayImage first = renderer.frame(0).image, last = renderer.frame(20).image;
  int same = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) same += first.row(y)[x] == last.row(y)[x];
  }
  return 1.0 * same / (width * height);
}

/// How much the points of frame 0, taken `offset` pixels to the right, change in gray by frame 12.
double mean_change(Renderer& renderer, double offset) {
  const GrayImage before = renderer.frame(0).image, after = renderer.frame(12).image;
  double sum = 0, count = 0;
  for (int y = 5; y < height - 5; y += 2) {
    for (int x = 5; x < width - 5; x += 2) {
      const SurfacePoint point = renderer.point_under(0, {x + offset, 1.0 * y});
      if (!renderer.visible(12, point)) continue;
      const Vec2d there = renderer.pixel_of(12, point).value_or(Vec2d{});
      sum += std::abs(before.row(y)[x] -
                      after.row(static_cast<int>(std::lround(there[1])))[std::lround(there[0])]);
      ++count;
    }
  }
  return sum / count;
}

}  // namespace

TEST_CASE("the truth describes the pixels through every lens and on what moves") {
  const Conditions conditions =
      GENERATE(Conditions{.crowd = 10}, Conditions{.vehicle = true}, Conditions{.zoom = 1.5},
               Conditions{.squeeze = 2}, Conditions{.stabilise = 3}, Conditions{.stretch = 0.25});
  Renderer renderer = noiseless(conditions);
  CHECK(mean_change(renderer, 0) < 0.9 * std::min(mean_change(renderer, -1), mean_change(renderer, 1)));
}

TEST_CASE("a turntable's true poses are those of a camera that circles the object") {
  const Renderer renderer = noiseless({}, "turntable");
  const SurfacePoint point = renderer.point_under(0, {80, 70});
  REQUIRE(point.box >= 0);
  const Vec3d seen = inverse(renderer.world_from_camera(30)) * point.position;
  const Camera lens = renderer.camera(30);
  const Vec2d pixel{lens.cx + lens.fx * seen[0] / seen[2], lens.cy + lens.fy * seen[1] / seen[2]};
  CHECK(norm(pixel - renderer.pixel_of(30, point).value_or(Vec2d{})) < 1e-6);
  CHECK(norm(renderer.world_from_camera(30).translation - renderer.world_from_camera(0).translation) > 1);
}

TEST_CASE("a stabiliser holds the middle of the picture while the camera sways") {
  const Renderer renderer = noiseless({.stabilise = 3}, "static");
  const Vec2d middle{79.5, 59.5};
  const SurfacePoint point = renderer.point_under(0, middle);
  double widest_shift = 0;
  for (int frame = 1; frame < 40; ++frame) {
    CHECK(norm(renderer.pixel_of(frame, point).value_or(Vec2d{}) - middle) < 0.1);
    widest_shift = std::max(widest_shift, std::abs(renderer.camera(frame).cx - middle[0]));
  }
  CHECK(widest_shift > 4);
}

TEST_CASE("overlays stay while the scene moves, and waves move while the camera stays") {
  const double by_chance = share_unchanged(noiseless({}));
  CHECK(share_unchanged(noiseless({.bonnet = 0.25})) - by_chance == Approx(0.25).margin(0.02));
  CHECK(share_unchanged(noiseless({.text = true})) - by_chance > 0.1);
  CHECK(share_unchanged(noiseless({.ruler = true}, "static")) == 1);
  CHECK(share_unchanged(noiseless({.water = true}, "static")) < 0.8);
  CHECK(share_unchanged(noiseless({.foliage = true}, "static")) < 0.9);
}

TEST_CASE("a dissolve mixes two rooms, and a fade passes through black") {
  Renderer first = noiseless({}), dissolving = noiseless({.dissolve = 10}), fading = noiseless({.fade = 10});
  CHECK((dissolving.rgb(14) == first.rgb(14)));
  CHECK((dissolving.rgb(15) != first.rgb(15)));
  CHECK(std::ranges::max(fading.rgb(19)) == 0);
  CHECK(std::ranges::max(fading.rgb(20)) == 0);
  CHECK(std::ranges::max(fading.rgb(26)) > 150);
}

}  // namespace lktrack::render
