#include "tracking/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>

#include "core/errors.hpp"
#include "core/image_pool.hpp"
#include "tracking/opencl.hpp"
#include "tracking/options.hpp"

namespace lktrack::tracking {
namespace {

using DeviceType = OpenClDeviceInfo::Type;

/// PoCL's compiler takes over these signals when it starts. Its handler lets a second SIGINT, such as
/// `timeout` sends, kill the process before the work is saved.
class KeptSignals {
 public:
  KeptSignals() {
    for (auto& [number, action] : kept_) sigaction(number, nullptr, &action);
  }
  KeptSignals(const KeptSignals&) = delete;
  KeptSignals& operator=(const KeptSignals&) = delete;
  ~KeptSignals() {
    for (const auto& [number, action] : kept_) sigaction(number, &action, nullptr);
  }

 private:
  struct Kept {
    int number;
    struct sigaction action {};
  };
  std::array<Kept, 9> kept_{
      {{SIGHUP}, {SIGINT}, {SIGQUIT}, {SIGPIPE}, {SIGTERM}, {SIGUSR1}, {SIGUSR2}, {SIGXCPU}, {SIGXFSZ}}};
};

/// A driver that fails to answer is left out, so that it cannot hide the others.
std::vector<cl::Device> all_devices() {
  static std::mutex mutex;  // Some drivers start up unsafely when two threads ask at once.
  const std::lock_guard lock(mutex);
  prepare_pocl_cache();
  std::vector<cl::Platform> platforms;
  std::vector<cl::Device> devices;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    return {};
  }
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> own;
    try {
      const KeptSignals signals;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
    } catch (const cl::Error&) {
      continue;
    }
    devices.insert(devices.end(), own.begin(), own.end());
  }
  return devices;
}

std::vector<OpenClDeviceInfo> describe_devices(const std::vector<cl::Device>& devices) try {
  std::vector<OpenClDeviceInfo> result;
  for (const cl::Device& device : devices) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    cl_bool unified = CL_FALSE;
    device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
    result.push_back(
        {.index = static_cast<int>(result.size()),
         .type = (type & CL_DEVICE_TYPE_GPU)   ? DeviceType::gpu
                 : (type & CL_DEVICE_TYPE_CPU) ? DeviceType::cpu
                                               : DeviceType::other,
         .name = device.getInfo<CL_DEVICE_NAME>(),
         .platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
         .driver = device.getInfo<CL_DRIVER_VERSION>(),
         .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
         .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
         .integrated = unified == CL_TRUE});
  }
  return result;
} catch (const cl::Error& error) {
  throw DeviceError(fmt::format("cannot list the OpenCL devices: {} returned {}", error.what(), error.err()));
}

int preference(const OpenClDeviceInfo& device) {
  if (device.type == DeviceType::gpu) return device.integrated ? 2 : 3;
  return device.type == DeviceType::cpu ? 1 : 0;
}

[[noreturn]] void throw_device_failure(const OpenClDeviceInfo& info, const cl::Error& error) {
  const bool memory = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                      error.err() == CL_OUT_OF_HOST_MEMORY || error.err() == CL_INVALID_BUFFER_SIZE;
  throw DeviceError(fmt::format("OpenCL device {} {} ({} returned {}); {}", info.name,
                                memory ? "is out of memory" : "failed", error.what(), error.err(),
                                memory ? "free some, lower --max-features, or choose another with --tracker"
                                       : "choose another with --tracker"));
}

}  // namespace

std::string_view type_name(DeviceType type) {
  return type == DeviceType::gpu ? "gpu" : type == DeviceType::cpu ? "cpu" : "other";
}

std::vector<OpenClDeviceInfo> list_opencl_devices() {
  return describe_devices(all_devices());
}

OpenClDeviceInfo choose_opencl_device(const std::vector<OpenClDeviceInfo>& devices, std::string_view choice) {
  int index = -1;
  const auto [end, problem] = std::from_chars(choice.data(), choice.data() + choice.size(), index);
  const bool numbered = problem == std::errc() && end == choice.data() + choice.size() && index >= 0;
  if (!numbered && choice != "auto" && choice != "gpu" && choice != "cpu") {
    throw UsageError(fmt::format("--tracker must be auto, gpu, cpu or a device's index, not '{}'", choice));
  }
  if (devices.empty()) {
    throw DeviceError(
        "no OpenCL device found; install your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU");
  }
  const OpenClDeviceInfo* best = nullptr;
  for (const OpenClDeviceInfo& device : devices) {
    const bool fits = numbered ? device.index == index : choice == "auto" || choice == type_name(device.type);
    if (fits && (best == nullptr || preference(device) > preference(*best))) best = &device;
  }
  if (best == nullptr) {
    throw DeviceError(
        fmt::format("--tracker {}: no such OpenCL device; `lktrack devices` lists them", choice));
  }
  return *best;
}

TrackerDevice::Impl::Impl(OpenClDeviceInfo chosen, cl::Device handle)
    : info(std::move(chosen)),
      device(std::move(handle)),
      context(device),
      vector(info.type == DeviceType::cpu ? 8 : 1),
      allocator(info.type == DeviceType::cpu ? ImagePool() : ImagePool(pinned_images(context, device))) {}

cl::Program TrackerDevice::Impl::program(int window) {
  const int capacity = vector == 1 ? window : tracker_limits::max_window;
  const std::lock_guard lock(mutex_);
  if (const auto known = programs_.find(capacity); known != programs_.end()) return known->second;
  std::string flags = fmt::format("-cl-std=CL1.2 -w -DVECTOR={} -DMAX_WINDOW={}", vector, capacity);
  if (info.platform == "NVIDIA CUDA") flags += " -DPTX_SHUFFLE";
  return programs_[capacity] = build_cached(context, device, flags);
}

void TrackerDevice::Impl::fail(const cl::Error& error) const {
  throw_device_failure(info, error);
}

TrackerDevice::TrackerDevice(std::string_view choice) {
  const std::vector<cl::Device> devices = all_devices();
  const OpenClDeviceInfo chosen = choose_opencl_device(describe_devices(devices), choice);
  try {
    impl_ = std::make_shared<Impl>(chosen, devices[chosen.index]);
  } catch (const cl::Error& error) {
    throw_device_failure(chosen, error);
  }
}

TrackerDevice::~TrackerDevice() = default;

const OpenClDeviceInfo& TrackerDevice::info() const {
  return impl_->info;
}

ImageAllocator TrackerDevice::allocator() const {
  return impl_->allocator;
}

}  // namespace lktrack::tracking
