#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <vector>

namespace lktrack {
inline namespace core {

/// OpenCL and CUDA number the GPUs differently, but agree on this.
using GpuUuid = std::array<unsigned char, 16>;

struct GpuIdentity {
  GpuUuid uuid{};
  bool exclusive = false;  ///< It is in exclusive-process mode, and allows one context.
};

/// How the solver and the decoder find the GPU that the tracker is on.
struct GpuChoice {
  using Answer = std::function<std::optional<GpuUuid>()>;

  Answer planned = [] { return std::nullopt; };  ///< The GPU that the tracker tries first.
  Answer opened = [] { return std::nullopt; };   ///< Waits for the tracker, and gives the one that it took.
  std::size_t turn = 0;  ///< Counts round through the GPUs, if the tracker is on none of them.

  /// A place in `gpus`, which must not be empty. It waits only where the tracker could lose the race for
  /// the one context, so that the drivers usually start side by side.
  std::size_t pick(const std::vector<GpuIdentity>& gpus) const {
    const bool must_wait = std::ranges::any_of(gpus, &GpuIdentity::exclusive);
    if (!must_wait && gpus.size() == 1) return 0;
    const std::optional<GpuUuid> uuid = must_wait ? opened() : planned();
    const auto found = std::ranges::find_if(gpus, [&](const GpuIdentity& gpu) { return gpu.uuid == uuid; });
    return found != gpus.end() ? found - gpus.begin() : turn % gpus.size();
  }
};

}  // namespace core
}  // namespace lktrack
