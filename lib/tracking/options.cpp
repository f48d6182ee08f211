#include "tracking/options.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/errors.hpp"

namespace lktrack::tracking {
namespace {

/// NaN is outside every range.
template <class T>
void require_range(const char* option, T value, T low, T high) {
  if (value >= low && value <= high) return;
  throw UsageError(fmt::format("{} must be from {} to {}, not {}", option, low, high, value));
}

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
    require_range<std::int64_t>("a point's track_id", *seed.track_id, 0, tracker_limits::max_seed_id);
    if (!ids.insert(*seed.track_id).second) {
      throw UsageError(
          fmt::format("two points have the track_id {}; give each track one start", *seed.track_id));
    }
  }
}

}  // namespace

void validate(const TrackerOptions& options) {
  namespace limits = tracker_limits;
  require_range("--max-features", options.max_features, 1, limits::max_points);
  require_range("--window", options.window, limits::min_window, limits::max_window);
  if (options.window % 2 == 0) throw UsageError(fmt::format("--window must be odd, not {}", options.window));
  require_range("--levels", options.levels, 0, limits::max_levels);
  require_range("--pyramid-scale", options.pyramid_scale, 0.5, 0.9);
  require_range("--max-iterations", options.max_iterations, 1, limits::max_iterations);
  require_range("--epsilon", options.epsilon, 0.0, 10.0);
  require_range("--min-eigenvalue", options.min_eigenvalue, 0.0, 1e5);
  require_range("the run length", options.run_length, 0, 256);
  validate_seeds(options.seeds);
}

void validate_frame_size(int width, int height) {
  if (width < 1 || height < 1 || width > tracker_limits::max_side || height > tracker_limits::max_side) {
    throw InputError(fmt::format("frames of {}x{} cannot be tracked; each side must be from 1 to {} pixels",
                                 width, height, tracker_limits::max_side));
  }
}

}  // namespace lktrack::tracking
