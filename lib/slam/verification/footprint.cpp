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
    std::array<int, 4> at_border{};
    std::vector<double> xs, ys;
    for (const Keypoint& seen : context.frames.keypoints(frame)) {
      if (!is_member(seen.track)) continue;
      xs.push_back(seen.x / camera.width);
      ys.push_back(seen.y / camera.height);
      const int col = std::clamp(static_cast<int>(side * seen.x / camera.width), 0, side - 1);
      const int row = std::clamp(static_cast<int>(side * seen.y / camera.height), 0, side - 1);
      if (is_occupied[row * side + col]) continue;
      is_occupied.set(row * side + col);
      at_border = {at_border[0] + (col == 0), at_border[1] + (col == side - 1), at_border[2] + (row == 0),
                   at_border[3] + (row == side - 1)};
    }
    if (xs.size() < options.min_group_tracks) continue;
    sum.presence += 1;
    constexpr double few = 0.04;
    sum.box = {sum.box[0] + quantile(xs, few), sum.box[1] + quantile(ys, few),
               sum.box[2] + quantile(xs, 1 - few), sum.box[3] + quantile(ys, 1 - few)};
    sum.area += static_cast<double>(is_occupied.count()) / (side * side);
    // A band along one border only touches the ends of two others.
    for (const int cells : at_border) sum.borders += std::min(cells / (side / 2.0), 1.0);
  }
  if (sum.presence == 0) return sum;
  for (double& edge : sum.box) edge /= sum.presence;
  return {sum.presence / frames, sum.area / sum.presence, sum.borders / sum.presence, sum.box};
}

}  // namespace lktrack::slam
