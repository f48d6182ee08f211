#pragma once

#include <cstdint>

#include "tracking/options.hpp"

namespace lktrack::tracking {

/// The bytes that a tracker allocates for a clip.
struct Footprint {
  std::int64_t host = 0;
  std::int64_t device = 0;
};

Footprint plan_footprint(const TrackerOptions& options, int width, int height, std::int64_t frames, bool gpu);

}  // namespace lktrack::tracking
