#include "slam/finalize/scale_break.hpp"

#include <algorithm>

namespace lktrack::slam {

std::optional<int> find_scale_break(const Context& context, const Map& map) {
  std::vector<Vec3d> centres;
  centres.reserve(map.keyframes.size());
  for (int k = 0; k < std::ssize(map.keyframes); ++k) centres.push_back(map.centre(k));
  std::vector<int> carriers(map.keyframes.size());
  for (const Landmark& point : map.landmarks) {
    if (point.is_outlier) continue;
    const auto [first, last] = std::minmax_element(
        point.observations.begin(), point.observations.end(), [&](const auto& a, const auto& b) {
          return map.keyframes[a.frame].frame < map.keyframes[b.frame].frame;
        });
    for (const KeyframeObservation& seen : point.observations) {
      const double baseline = std::min(norm(centres[seen.frame] - centres[first->frame]),
                                       norm(centres[seen.frame] - centres[last->frame]));
      if (baseline * point.inverse_depth * map.camera.fx > 5 * map.noise) ++carriers[seen.frame];
    }
  }
  const std::vector<int> order = map.keyframes_in_time_order();
  const auto carries = [&](int k) { return carriers[k] >= context.options.finalize.min_landmarks_for_scale; };
  const auto gap = std::find_if_not(std::find_if(order.begin(), order.end(), carries), order.end(), carries);
  if (std::none_of(gap, order.end(), carries)) return {};
  return map.keyframes[*gap].frame;
}

}  // namespace lktrack::slam
