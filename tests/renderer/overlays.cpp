#include "renderer/overlays.hpp"

#include <algorithm>
#include <array>

#include "renderer/random.hpp"

namespace lktrack::render {
namespace {

constexpr Colour gray(unsigned level) {
  return level * Colour{0x0001'0001'0001};
}

/// An overlay's pixels, to draw on.
struct Canvas {
  int width;
  int height;
  std::vector<Paint> pixels = std::vector<Paint>(static_cast<std::size_t>(width) * height);

  void fill(int left, int top, int across, int down, Colour colour) {
    for (int y = std::max(top, 0); y < std::min(top + down, height); ++y) {
      for (int x = std::max(left, 0); x < std::min(left + across, width); ++x)
        pixels[y * width + x] = {colour, 256};
    }
  }

  /// The last `count` digits of `number`, white with a dark outline, in dots of `dot` pixels.
  void write(int left, int top, int dot, std::uint64_t number, int count) {
    // Each octal digit is a row of three dots.
    constexpr std::array<int, 10> glyphs = {075557, 026227, 071747, 071317, 055711,
                                            074717, 074757, 071122, 075757, 075717};
    for (int place = count - 1; place >= 0; --place, number /= 10) {
      for (const int rim : {1, 0}) {
        for (int i = 0; i < 15; ++i) {
          if ((glyphs[number % 10] >> (14 - i) & 1) == 0) continue;
          fill(left + (5 * place + i % 3) * dot - rim, top + i / 3 * dot - rim, dot + 2 * rim, dot + 2 * rim,
               gray(rim == 1 ? 20 : 245));
        }
      }
    }
  }
};

Overlay unchanging(Canvas canvas) {
  return {[pixels = std::move(canvas.pixels)](int) { return pixels; }};
}

unsigned opacity_of(double share) {
  return static_cast<unsigned>(256 * std::clamp(share, 0.0, 1.0));
}

}  // namespace

Overlay bonnet(int width, int height, double share, bool dim, std::uint32_t seed) {
  const Texture texture(width, height, width / 6.0, std::uint64_t{seed} << 16 | 0xffff);
  const double blur = dim ? std::max(3.0, width / 160.0) : 1;
  Canvas canvas{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      // An arch whose mean height is the share.
      const double u = 2.0 * x / width - 1, edge = height * (1 - share * (1.1 - 0.3 * u * u));
      const Colour colour =
          texture.sample(static_cast<float>(x), static_cast<float>(y), static_cast<float>(blur));
      canvas.pixels[y * width + x] = {dim ? blend(0, colour, 100) : colour,
                                      opacity_of(0.5 + (y - edge) / blur)};
    }
  }
  return unchanging(std::move(canvas));
}

Overlay burnt_in_text(int width, int height, std::uint32_t seed) {
  const auto draw = [=](int frame) {
    Random random(seed);
    Canvas canvas{width, height};
    const int dot = std::max(2, height / 150), margin = static_cast<int>(dot * random.uniform(5, 10));
    for (const int top : {margin, margin + 9 * dot, height - margin - 14 * dot, height - margin - 5 * dot}) {
      for (int column = 0; column < 4; ++column) {
        const int count = static_cast<int>(random.uniform(4, 8));
        const double rate = random.uniform() < 0.4 ? random.uniform(0.05, 1) : 0;
        canvas.write(margin + column * (width - 2 * margin - 35 * dot) / 3, top, dot,
                     (random.bits() >> 8) + static_cast<std::uint64_t>(rate * frame), count);
      }
    }
    for (const int x : {width / 5, width - width / 5}) {
      canvas.fill(x, height * 3 / 10, dot, height * 2 / 5, gray(245));
      for (int tick = 0; tick <= 6; ++tick)
        canvas.fill(x - 2 * dot, height * 3 / 10 + tick * height / 15, 5 * dot, dot, gray(245));
    }
    canvas.fill(width * 2 / 5, height / 2, width / 5, dot, gray(245));
    canvas.fill(width / 2, height / 2 - 5 * dot, dot, 11 * dot, gray(245));
    return std::move(canvas.pixels);
  };
  return {draw, true};
}

Overlay ruler(int width, int height, std::uint32_t seed) {
  Random random(seed);
  const double tilt = random.uniform(-0.06, 0.06), period = random.uniform(7, 12);
  const double top = height * random.uniform(0.3, 0.45), depth = height * 0.3;
  Canvas canvas{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double along = x + tilt * y, down = y - tilt * (x - width / 2.0) - top;
      const double from_tick = std::abs(std::remainder(along, period));
      // The ticks stand on both edges and leave the middle bare.
      const double from_edge = std::min(down, depth - down);
      const unsigned ink = opacity_of(0.5 + std::min(period / 5 - from_tick, depth / 3 - from_edge));
      canvas.pixels[y * width + x] = {blend(gray(220), gray(30), ink), opacity_of(0.5 + from_edge)};
    }
  }
  return unchanging(std::move(canvas));
}

Overlay title_card(int width, int height, int frames, std::uint32_t seed) {
  Canvas canvas{width, height};
  canvas.fill(0, 0, width, height, gray(20));
  Random random(seed);
  const int dot = std::max(1, width / 80);
  for (const int row : {-7, 2})
    canvas.write(width / 2 - 24 * dot, height / 2 + row * dot, dot, random.bits(), 10);
  return {[frames, card = std::move(canvas.pixels)](int frame) {
            return frame < frames ? card : std::vector<Paint>{};
          },
          true};
}

}  // namespace lktrack::render
