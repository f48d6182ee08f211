#include "renderer/texture.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "renderer/random.hpp"

namespace lktrack::render {
namespace {

Colour random_colour(Random& random, double hue) {
  const double light = random.uniform(25, 225), tint = hue + random.uniform(-0.9, 0.9),
               depth = random.uniform(0, 0.35);
  Colour colour = 0;
  for (int channel = 0; channel < 3; ++channel) {
    const double value = light * (1 + depth * std::cos(tint + 2.094 * channel));
    colour |= static_cast<Colour>(std::min(value, 255.0)) << 16 * channel;
  }
  return colour;
}

/// A translucent parallelogram: rows that start `slant` further right each, or the same with columns.
void paint_shape(std::vector<Colour>& texels, int width, int height, double size, double hue,
                 Random& random) {
  const Colour colour = random_colour(random, hue);
  const auto opacity = static_cast<unsigned>(random.uniform(130, 256));
  const double x = random.uniform(-size, width), y = random.uniform(-size, height);
  const double across = size * random.uniform(0.5, 1.4), down = size * random.uniform(0.5, 1.4);
  const bool upright = random.uniform() < 0.4;
  const double lean = upright ? 0 : random.uniform(-0.7, 0.7), tilt = upright ? 0 : random.uniform(-0.7, 0.7);
  const int top = std::max(0, static_cast<int>(y - std::abs(tilt) * size * 3));
  const int bottom = std::min(height, static_cast<int>(y + down + std::abs(tilt) * size * 3) + 1);
  for (int row = top; row < bottom; ++row) {
    double left = x + lean * (row - y), right = left + across;
    if (!upright) {
      const double one = x + (row - y) / tilt, other = x + (row - y - down) / tilt;
      left = std::max(left, std::min(one, other));
      right = std::min(right, std::max(one, other));
    }
    const int end = static_cast<int>(std::clamp<double>(right, 0, width));
    for (int column = static_cast<int>(std::clamp<double>(left, 0, width)); column < end; ++column) {
      Colour& texel = texels[row * width + column];
      texel = blend(texel, colour, opacity);
    }
  }
}

}  // namespace

Texture::Texture(int width, int height, double texels_per_metre, std::uint64_t seed) {
  Random random(seed);
  const double hue = random.uniform(0, 6.283);
  std::vector<Colour> texels(static_cast<std::size_t>(width) * height, random_colour(random, hue));
  double size = 0.7 * texels_per_metre;
  for (const double cover : {1.2, 0.6, 0.35, 0.15}) {
    const int count = static_cast<int>(cover * (width + size) * (height + size) / (size * size));
    for (int i = 0; i < count; ++i) paint_shape(texels, width, height, size, hue, random);
    size *= 0.42;
  }
  levels_.push_back({width, height, std::move(texels)});
  while (std::min(levels_.back().width, levels_.back().height) >= 4) {
    const Mipmap& fine = levels_.back();
    Mipmap coarse{fine.width / 2, fine.height / 2, {}};
    coarse.texels.reserve(fine.texels.size() / 4);
    for (int y = 0; y < coarse.height; ++y) {
      for (int x = 0; x < coarse.width; ++x) {
        const Colour* p = &fine.texels[2 * (y * fine.width + x)];
        coarse.texels.push_back((p[0] + p[1] + p[fine.width] + p[fine.width + 1] + 0x0002'0002'0002) >> 2 &
                                colour_bytes);
      }
    }
    levels_.push_back(std::move(coarse));
  }
}

Colour Texture::bilinear(int level, float u, float v) const {
  const Mipmap& map = levels_[level];
  const float scale = 256.0F / static_cast<float>(1 << level);
  const int x = std::clamp(static_cast<int>(u * scale) - 128, 0, (map.width - 1) * 256 - 1);
  const int y = std::clamp(static_cast<int>(v * scale) - 128, 0, (map.height - 1) * 256 - 1);
  const Colour* p = &map.texels[(y >> 8) * map.width + (x >> 8)];
  return blend(blend(p[0], p[1], x & 255), blend(p[map.width], p[map.width + 1], x & 255), y & 255);
}

Colour Texture::sample(float u, float v, float footprint) const {
  // A float's bits are nearly its logarithm: this is 256·log₂.
  const int depth = std::clamp((std::bit_cast<int>(footprint) >> 15) - 127 * 256, 0,
                               256 * (static_cast<int>(levels_.size()) - 1));
  const Colour fine = bilinear(depth >> 8, u, v);
  return (depth & 255) == 0 ? fine : blend(fine, bilinear((depth >> 8) + 1, u, v), depth & 255);
}

}  // namespace lktrack::render
