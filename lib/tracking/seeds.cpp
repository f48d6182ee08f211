#include "tracking/seeds.hpp"

#include <algorithm>
#include <set>

namespace lktrack::tracking {

std::vector<std::int64_t> assign_seed_ids(const std::vector<SeedPoint>& seeds) {
  std::set<std::int64_t> taken;
  for (const SeedPoint& seed : seeds) {
    if (seed.track_id) taken.insert(*seed.track_id);
  }
  std::vector<std::int64_t> ids;
  ids.reserve(seeds.size());
  std::int64_t next = 0;
  for (const SeedPoint& seed : seeds) {
    while (taken.contains(next)) ++next;
    ids.push_back(seed.track_id ? *seed.track_id : next++);
  }
  return ids;
}

std::vector<Track> initial_tracks(int slots, const GrayImage& picture, const std::vector<SeedPoint>& seeds,
                                  std::int64_t first_frame) {
  const auto width = static_cast<float>(picture.width), height = static_cast<float>(picture.height);
  std::vector<Track> tracks(slots);
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    const SeedPoint& seed = seeds[i];
    if (seed.x < -0.5F || seed.y < -0.5F || seed.x > width - 0.5F || seed.y > height - 0.5F) continue;
    Track& track = tracks[i];
    track.state = SLOT_WAITING;
    track.start = seed.frame.value_or(first_frame);
    track.position = {{seed.x, seed.y}};
    if (!seed.guess) continue;
    track.guessed = 1;
    track.velocity = {{std::clamp((*seed.guess)[0], 0.0F, width - 1) - seed.x,
                       std::clamp((*seed.guess)[1], 0.0F, height - 1) - seed.y}};
  }
  return tracks;
}

}  // namespace lktrack::tracking
