#include "tracking/footprint.hpp"

#include <algorithm>

#include "tracking/plan.hpp"

namespace lktrack::tracking {

Footprint plan_footprint(const TrackerOptions& options, int width, int height, std::int64_t frames,
                         bool gpu) {
  const Settings settings = plan_settings(options, width, height);
  const auto slots = static_cast<std::size_t>(settings.slots);
  const auto frame_bytes = std::int64_t{width} * height + static_cast<std::int64_t>(slots * sizeof(Record));
  // Two runs of frames are on their way at a time, and each has a copy on the device.
  const std::int64_t runs =
      std::min<std::int64_t>(frames, std::int64_t{2} * plan_run_length(settings, gpu)) * frame_bytes;
  const std::size_t pyramids = sizeof(cl_ushort) * PYRAMID_RING * settings.pyramid_size;
  return {runs, runs + static_cast<std::int64_t>(pyramids + slots * sizeof(Reference))};
}

}  // namespace lktrack::tracking
