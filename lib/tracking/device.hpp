#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/frame.hpp"
#include "core/gpu_choice.hpp"

namespace lktrack::tracking {

struct OpenClDeviceInfo {
  enum class Type : std::uint8_t { gpu, cpu, other };

  int index = 0;  ///< Counted over all platforms, as `--tracker INDEX` takes it.
  Type type = Type::other;
  std::string name;
  std::string platform;
  std::string driver;
  int compute_units = 0;
  std::uint64_t memory_bytes = 0;
  bool integrated = false;  ///< It shares the host's memory.
  std::optional<GpuUuid> uuid;
};

/// "gpu", "cpu" or "other".
std::string_view type_name(OpenClDeviceInfo::Type type);

/// Empty without an OpenCL driver.
std::vector<OpenClDeviceInfo> list_opencl_devices();

/// The devices that `choice` allows, the best first: discrete GPUs, then other GPUs, then CPUs. The discrete
/// GPUs take turns to be first. `choice` is auto, gpu, cpu or an index.
/// Throws UsageError for any other word, and DeviceError if there is no such device.
std::vector<OpenClDeviceInfo> rank_opencl_devices(const std::vector<OpenClDeviceInfo>& devices,
                                                  std::string_view choice, std::size_t turn = 0);

/// The first of those.
OpenClDeviceInfo choose_opencl_device(const std::vector<OpenClDeviceInfo>& devices, std::string_view choice);

/// An OpenCL context with its compiled kernels and pinned memory. It needs no frame size, so it can be
/// created while the video opens, and any number of trackers on any threads can share it.
///
/// Compiled kernels are kept in $LKTRACK_CACHE_DIR, $XDG_CACHE_HOME/lktrack or ~/.cache/lktrack.
class TrackerDevice {
 public:
  /// Throws as choose_opencl_device does.
  explicit TrackerDevice(std::string_view choice = "auto");
  ~TrackerDevice();

  const OpenClDeviceInfo& info() const;

  /// Pooled memory that the device reads fastest. Images and the allocator may outlive the device.
  ImageAllocator allocator() const;

  class Impl;
  Impl& impl() const { return *impl_; }

 private:
  std::shared_ptr<Impl> impl_;
};

}  // namespace lktrack::tracking
