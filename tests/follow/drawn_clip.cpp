#include "follow/drawn_clip.hpp"

#include <algorithm>

#include "tracking/device.hpp"

namespace lktrack::test {
namespace {

/// From −1 to 1.
float hashed(int x, int y, int seed) {
  std::uint32_t bits = static_cast<std::uint32_t>(x) * 0x9E3779B1U +
                       static_cast<std::uint32_t>(y) * 0x85EBCA77U +
                       static_cast<std::uint32_t>(seed) * 0xC2B2AE3DU;
  bits = (bits ^ (bits >> 15)) * 0x2C1B3C6DU;
  bits = (bits ^ (bits >> 12)) * 0x297A2D39U;
  return static_cast<float>(bits >> 16) / 32768 - 1;
}

float value_noise(float x, float y, int seed) {
  const int left = cvFloor(x), top = cvFloor(y);
  const auto ease = [](float t) { return t * t * (3 - 2 * t); };
  const float u = ease(x - left), v = ease(y - top);
  const auto row = [&](int at) { return (1 - u) * hashed(left, at, seed) + u * hashed(left + 1, at, seed); };
  return (1 - v) * row(top) + v * row(top + 1);
}

}  // namespace

Bgr mottle(const Vec2& at, int seed) {
  float gray = 128;
  for (const float size : {4.0F, 11.0F, 32.0F})
    gray += 35 * value_noise(at[0] / size, at[1] / size, 64 * seed + static_cast<int>(size));
  return {gray, gray, gray};
}

Bgr with_disc(const Bgr& behind, const Vec2& at, const Vec2& centre, float radius, const Bgr& colour) {
  const float cover = std::min(radius + 0.5F - follow::length(at - centre), 1.0F);
  return cover > 0 ? behind + cover * (colour - behind) : behind;
}

DrawnClip::DrawnClip(int frame_count, const Painter& paint, int width, int height, float noise) {
  for (int index = 0; index < frame_count; ++index) {
    video::ColourFrame frame{index, index / 30.0, width, height, {}};
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const float grain = noise * std::sqrt(3.0F) * hashed(x, y, -1 - index);
        for (const float value : paint(index, Vec2(x, y)).val)
          frame.bgr.push_back(cv::saturate_cast<std::uint8_t>(value + grain));
      }
    }
    frames.push_back(std::move(frame));
  }
}

follow::FrameReader DrawnClip::reader() const {
  return [this](std::int64_t from, std::int64_t to, const auto& visitor) {
    for (std::size_t i = 0; i < frames.size(); ++i) {
      const video::ColourFrame& frame = frames[to < from ? frames.size() - 1 - i : i];
      if (frame.index >= std::min(from, to) && frame.index <= std::max(from, to) && !visitor(frame)) return;
    }
  };
}

follow::Result DrawnClip::run(const std::vector<follow::Query>& queries, const follow::Options& options,
                              const follow::Progress& progress) const {
  return follow::follow_points(queries, std::make_shared<tracking::TrackerDevice>("cpu"), reader(), progress,
                               options);
}

follow::Query query_at(int frame, const Vec2& at) {
  return {{{frame, at[0], at[1]}}};
}

}  // namespace lktrack::test
