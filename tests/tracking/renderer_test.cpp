#include "tracking/tracking_support.hpp"

using namespace lktrack;

TEST_CASE("the renderer's truth agrees with itself in every preset") {
  for (const std::string& name : render::preset_names()) {
    const render::Renderer renderer(render::preset(name, 30, 160, 120));
    for (const Vec2d pixel : {Vec2d{3, 4}, Vec2d{80.5, 70}, Vec2d{150, 115}}) {
      CAPTURE(name, pixel[0]);
      const render::SurfacePoint point = renderer.point_under(17, pixel);
      CHECK(norm(renderer.pixel_of(17, point).value_or(Vec2d{}) - pixel) < 1e-3);
      CHECK(renderer.visible(17, point));
    }
  }
}

TEST_CASE("the renderer's pixels show the points that its truth names") {
  render::Clip clip = render::preset(GENERATE("wide", "shaky", "mover"), 10, 240, 160);
  clip.noise = 0;
  clip.exposure = {};
  render::Renderer renderer(clip);
  const Frame before = renderer.frame(0), after = renderer.frame(5);
  const auto mean_difference = [&](double offset) {
    double sum = 0, count = 0;
    for (int y = 10; y < 150; y += 3) {
      for (int x = 10; x < 230; x += 3) {
        const render::SurfacePoint point = renderer.point_under(0, {x + offset, 1.0 * y});
        if (!renderer.visible(5, point)) continue;
        const Vec2d there = renderer.pixel_of(5, point).value_or(Vec2d{});
        sum += std::abs(before.image.row(y)[x] -
                        after.image.row(static_cast<int>(std::lround(there[1])))[std::lround(there[0])]);
        ++count;
      }
    }
    return sum / count;
  };
  CHECK(mean_difference(0) < 0.9 * std::min(mean_difference(-0.5), mean_difference(0.5)));
}

TEST_CASE("the renderer repeats itself for a seed") {
  const auto pixels = [](std::uint32_t seed) {
    return render::Renderer(render::preset("walk", 2, 64, 48, seed)).rgb(1);
  };
  CHECK((pixels(1) == pixels(1)));
  CHECK((pixels(1) != pixels(2)));
}
