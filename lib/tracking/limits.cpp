#include "tracking/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/errors.hpp"
#include "tracking/options.hpp"

namespace lktrack::tracking {
namespace {

/// The four arrays of find_corners, and room for what a driver adds.
std::uint64_t tile_bytes(int height) {
  return 4 * sizeof(cl_float) * (TILE_WIDTH + 6) * (height + 2) + 256;
}

}  // namespace

std::string KernelShape::flags(int window) const {
  return fmt::format("-cl-std=CL1.2 -w -DVECTOR={} -DMAX_GROUP={} -DTILE_HEIGHT={} -DMAX_WINDOW={}", vector,
                     group, tile_height, vector == 1 ? window : tracker_limits::max_window);
}

KernelShape fit_shape(const DeviceLimits& limits, bool cpu) {
  KernelShape shape{.tile_height = MAX_TILE_HEIGHT};
  while (shape.tile_height > 1 && tile_bytes(shape.tile_height) > limits.local_memory) shape.tile_height /= 2;
  if (cpu || limits.group < 32) return shape;
  shape.vector = 1;
  shape.group = static_cast<int>(std::bit_floor(std::min<std::size_t>(limits.group, 256)));
  return shape;
}

int fit_run_length(const DeviceLimits& limits, const Settings& settings, int wanted,
                   const std::string& device) {
  const std::uint64_t slots = settings.slots;
  const std::uint64_t pyramids = sizeof(cl_ushort) * PYRAMID_RING * settings.pyramid_size;
  const std::uint64_t references = (settings.affine ? slots : 1) * sizeof(Reference);
  const std::uint64_t cameras = settings.right_level > 0 ? 2 : 1;
  const std::uint64_t lasting = cameras * pyramids + references + slots * (sizeof(Track) + 2 * sizeof(Match));
  const std::uint64_t records = slots * sizeof(Record);
  const Level& full = settings.levels[0];
  const std::uint64_t each_frame = 2 * (records + cameras * full.width * full.height);  // Two runs.
  const auto require = [&](std::uint64_t needed, std::uint64_t allowed, const char* where) {
    if (needed <= allowed) return;
    throw DeviceError(
        fmt::format("OpenCL device {} allows {} MiB {}, and {}x{} frames need {} MiB; {}, or choose another "
                    "with --tracker",
                    device, allowed >> 20, where, full.width, full.height, ((needed - 1) >> 20) + 1,
                    references > pyramids ? "lower --max-features" : "scale the clip down"));
  };
  // The one work-item of `refill` passes over the slots, the cells and its histogram several times.
  if (7 * slots + std::uint64_t{4} * settings.columns * settings.rows + 4096 > limits.loop_turns) {
    throw DeviceError(
        fmt::format("OpenCL device {} cuts long loops short, and so cannot follow this many points; lower "
                    "--max-features, or "
                    "choose another with --tracker",
                    device));
  }
  require(std::max({pyramids, references, records}), limits.allocation, "in one piece");
  require(lasting + each_frame, limits.memory, "in all");
  return static_cast<int>(std::min({static_cast<std::uint64_t>(wanted), limits.allocation / records,
                                    (limits.memory - lasting) / each_frame}));
}

}  // namespace lktrack::tracking
