#include "export/chosen/measurer.hpp"

#include <algorithm>
#include <limits>

namespace lktrack::exports {
namespace {

struct TimedPosition {
  double time = 0;
  Vec2d position;
};

/// The slope at `time` of the parabola through three samples. That is exact for a steady acceleration, even
/// at the clip's ends and between uneven times. Two samples give their line's slope.
Vec2d slope_at(double time, const std::vector<TimedPosition>& samples) {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  if (samples.size() < 2) return {unknown, unknown};
  const auto slope = [&](int i) {
    return (samples[i + 1].position - samples[i].position) / (samples[i + 1].time - samples[i].time);
  };
  if (samples.size() == 2) return slope(0);
  const Vec2d bend = (slope(1) - slope(0)) / (samples[2].time - samples[0].time);
  return slope(0) + bend * (2 * time - samples[0].time - samples[1].time);
}

}  // namespace

Measurer::Measurer(const Choice& choice, const io::FollowedSpool& frames)
    : frames_(frames),
      steady_(choice.steady),
      zero_(choice.zero.value_or(Vec2d{0, choice.clip.height - 1.0})),
      units_a_pixel_{choice.clip.pixel_aspect, -1} {
  if (choice.ruler) {
    const Vec2d span = choice.ruler->to - choice.ruler->from;
    units_a_pixel_ *= choice.ruler->length / std::hypot(span[0] * choice.clip.pixel_aspect, span[1]);
  }
  for (std::int64_t i = 0; steady_ && i < frames.size(); ++i) {
    const FollowedFrame frame = frames.at(i);
    chosen_from_still_ = invert_homography(frame.still_from_frame);
    if (frame.index >= choice.frame) break;
  }
}

Vec2d Measurer::locate(const FollowedFrame& frame, std::size_t point) const {
  Vec2d pixel = frame.points[point].pixel;
  if (steady_) {
    const Vec3d moved = chosen_from_still_ * (frame.still_from_frame * Vec3d{pixel[0], pixel[1], 1});
    pixel = {moved[0] / moved[2], moved[1] / moved[2]};
  }
  return {(pixel[0] - zero_[0]) * units_a_pixel_[0], (pixel[1] - zero_[1]) * units_a_pixel_[1]};
}

std::vector<Measurement> Measurer::at(std::int64_t position) const {
  const std::int64_t count = std::min<std::int64_t>(frames_.size(), 3);
  const std::int64_t first = std::clamp<std::int64_t>(position - 1, 0, frames_.size() - count);
  std::vector<FollowedFrame> near(count);
  for (std::int64_t i = 0; i < count; ++i) near[i] = frames_.at(first + i);
  const FollowedFrame& frame = near[position - first];
  std::vector<Measurement> measurements(frame.points.size());
  std::vector<TimedPosition> samples;
  for (std::size_t point = 0; point < measurements.size(); ++point) {
    samples.clear();
    for (const FollowedFrame& other : near) {
      const Vec2d there = locate(other, point);
      // Clips may repeat a time.
      if (std::isfinite(there[0]) && (samples.empty() || other.time > samples.back().time))
        samples.push_back({other.time, there});
    }
    const Vec2d here = locate(frame, point);
    measurements[point] = {here, std::isfinite(here[0]) ? slope_at(frame.time, samples) : here};
  }
  return measurements;
}

}  // namespace lktrack::exports
