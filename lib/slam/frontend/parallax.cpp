#include "slam/frontend/parallax.hpp"

#include "camera/rays.hpp"
#include "math/statistics.hpp"

namespace lktrack::slam {

std::vector<geometry::RayPair> shared_rays(const Map& map, const Keypoints& a, double focal_a,
                                           const Keypoints& b, double focal_b, std::size_t limit) {
  std::vector<std::pair<const Keypoint*, const Keypoint*>> shared;
  scene::for_each_shared_track(
      a, b, [&](const Keypoint& in_a, const Keypoint& in_b) { shared.emplace_back(&in_a, &in_b); });
  const Camera camera_a = with_focal(map.camera, focal_a), camera_b = with_focal(map.camera, focal_b);
  std::vector<geometry::RayPair> pairs;
  for (const auto& [in_a, in_b] : evenly_sampled(std::move(shared), limit)) {
    geometry::RayPair pair;
    if (ray_through(camera_a, in_a->pixel(map.readout), pair.a) &&
        ray_through(camera_b, in_b->pixel(map.readout), pair.b)) {
      pairs.push_back(pair);
    }
  }
  return pairs;
}

int count_shared_tracks(const Keypoints& a, const Keypoints& b) {
  int count = 0;
  scene::for_each_shared_track(a, b, [&](const Keypoint& /*in_a*/, const Keypoint& /*in_b*/) { ++count; });
  return count;
}

double parallax_quantile(const Map& map, const Keypoints& a, double focal_a, const Keypoints& b,
                         double focal_b, double share) {
  constexpr std::size_t sample_size = 100, fewest = 8;
  const std::vector<geometry::RayPair> pairs = shared_rays(map, a, focal_a, b, focal_b, sample_size);
  return pairs.size() < fewest ? HUGE_VAL : focal_b * quantile(geometry::fit_rotation(pairs).angles, share);
}

}  // namespace lktrack::slam
