#include "slam/verification/footprint.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "math/statistics.hpp"

namespace lktrack::slam {

Footprint footprint_of(const Context& context, int first_frame, int end_frame,
                       const std::function<bool(int track)>& is_member) {
  constexpr int side = 8;
  const VerificationOptions& options = context.options.verification;
  const Camera& camera = context.setup.camera;
  Footprint sum;
  int frames = 0;
  for (int frame = first_frame; frame < end_frame;
       frame += (end_frame - first_frame) / options.sampled_frames + 1, ++frames) {
    std::bitset<side * side> is_occupied;
    std::bitset<side> on_horizon;
    std::array<int, 4> at_border{};
    std::vector<Vec2d>& pixels = sum.samples.emplace_back();
    for (const Keypoint& seen : context.frames.keypoints(frame)) {
      if (!is_member(seen.track)) continue;
      pixels.push_back({seen.x, seen.y});
      const int col = std::clamp(static_cast<int>(side * seen.x / camera.width), 0, side - 1);
      const int row = std::clamp(static_cast<int>(side * seen.y / camera.height), 0, side - 1);
      if (std::abs(seen.y - camera.cy) < camera.height / (2.0 * side)) on_horizon.set(col);
      if (is_occupied[row * side + col]) continue;
      is_occupied.set(row * side + col);
      at_border = {at_border[0] + (col == 0), at_border[1] + (col == side - 1), at_border[2] + (row == 0),
                   at_border[3] + (row == side - 1)};
    }
    if (pixels.size() < options.min_group_tracks) continue;
    sum.presence += 1;
    sum.area += static_cast<double>(is_occupied.count()) / (side * side);
    // A sphere has no borders. There the scene is what lies all around, since a carrier is below or above.
    if (is_spherical(camera)) {
      sum.borders += 4.0 * static_cast<double>(on_horizon.count()) / side;
      continue;
    }
    // A band along one border only touches the ends of two others.
    for (const int cells : at_border) sum.borders += std::min(cells / (side / 2.0), 1.0);
  }
  if (sum.presence == 0) return sum;
  return {sum.presence / frames, sum.area / sum.presence, sum.borders / sum.presence, std::move(sum.samples)};
}

bool flanks(const Footprint& outer, const Footprint& inner) {
  constexpr double strays = 0.03, often = 0.25;
  constexpr int fewest = 5;
  std::array<double, 2> flanked{};
  for (std::size_t frame = 0; frame < std::min(outer.samples.size(), inner.samples.size()); ++frame) {
    Vec2d low, high;
    for (const int axis : {0, 1}) {
      std::vector<double> values;
      values.reserve(inner.samples[frame].size());
      for (const Vec2d& pixel : inner.samples[frame]) values.push_back(pixel[axis]);
      low[axis] = quantile(values, strays);
      high[axis] = quantile(values, 1 - strays);
    }
    for (const int axis : {0, 1}) {
      int before = 0, after = 0;
      for (const Vec2d& pixel : outer.samples[frame]) {
        if (pixel[1 - axis] <= low[1 - axis] || pixel[1 - axis] >= high[1 - axis]) continue;
        before += pixel[axis] < low[axis] ? 1 : 0;
        after += pixel[axis] > high[axis] ? 1 : 0;
      }
      // Groups that are mixed, as text is with the scene behind it, do not flank each other.
      const bool is_mostly_outside = 2 * (before + after) > std::ssize(outer.samples[frame]);
      flanked[axis] += std::min(before, after) >= fewest && is_mostly_outside ? 1 : 0;
    }
  }
  return std::max(flanked[0], flanked[1]) > often * static_cast<double>(inner.samples.size());
}

}  // namespace lktrack::slam
