#pragma once

// Fitting the kernels and a clip's buffers to what a device allows.

#include <cstdint>
#include <string>

#include "tracking/layout.hpp"

namespace lktrack::tracking {

/// Memory is in bytes.
struct DeviceLimits {
  std::size_t group = 0;  ///< Work-items in a row of a work-group.
  std::uint64_t local_memory = 0;
  std::uint64_t allocation = 0;
  std::uint64_t memory = 0;
  std::uint64_t loop_turns = UINT64_MAX;  ///< Over all the loops of one work-item.
};

/// How the work is divided. Only `vector` changes a result, by the order of its sums.
struct KernelShape {
  int vector = 8;       ///< Pixels that a lane takes at once: 8 with one lane for each point, 1 with 32.
  int group = 1;        ///< The largest work-group, a power of two.
  int tile_height = 0;  ///< Of the corner search.

  /// The compiler's options for kernels of this shape.
  std::string flags(int window) const;
};

/// A device that cannot give a point 32 lanes runs the kernels as a CPU does.
KernelShape fit_shape(const DeviceLimits& limits, bool cpu);

/// The most frames, up to `wanted`, that a run can have. Throws DeviceError if the clip is beyond the device.
int fit_run_length(const DeviceLimits& limits, const Settings& settings, int wanted,
                   const std::string& device);

}  // namespace lktrack::tracking
