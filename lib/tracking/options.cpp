#include "tracking/options.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "core/errors.hpp"

namespace lktrack::tracking {

void validate_seeds(const std::vector<SeedPoint>& seeds) {
  if (seeds.size() > tracker_limits::max_points) {
    throw UsageError(
        fmt::format("{} points were given; the limit is {}", seeds.size(), tracker_limits::max_points));
  }
  std::set<std::int64_t> ids;
  for (const SeedPoint& seed : seeds) {
    const std::array<float, 2> guess = seed.guess.value_or(std::array<float, 2>{});
    if (!std::isfinite(seed.x + seed.y + guess[0] + guess[1])) {
      throw UsageError(
          fmt::format("the point at {}, {} has a position or guess that is not finite", seed.x, seed.y));
    }
    if (!seed.track_id) continue;
    if (*seed.track_id < 0 || *seed.track_id > tracker_limits::max_seed_id) {
      throw UsageError(fmt::format("a point's track_id must be from 0 to {}, not {}",
                                   tracker_limits::max_seed_id, *seed.track_id));
    }
    if (!ids.insert(*seed.track_id).second) {
      throw UsageError(
          fmt::format("two points have the track_id {}; give each track one start", *seed.track_id));
    }
  }
}

void validate_frame_size(int width, int height) {
  if (width < 1 || height < 1 || width > tracker_limits::max_side || height > tracker_limits::max_side) {
    throw InputError(fmt::format("frames of {}x{} cannot be tracked; each side must be from 1 to {} pixels",
                                 width, height, tracker_limits::max_side));
  }
}

}  // namespace lktrack::tracking
