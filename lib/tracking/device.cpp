#include "tracking/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <csignal>

#include "core/errors.hpp"
#include "core/image_pool.hpp"
#include "tracking/kept_variable.hpp"
#include "tracking/opencl.hpp"
#include "tracking/pocl_cache.hpp"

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

std::atomic<bool> pocl_is_left_out = false;

/// A driver that fails to answer is left out, so that it cannot hide the others.
std::vector<cl::Device> all_devices() {
  static std::mutex mutex;  // Some drivers start up unsafely when two threads ask at once.
  const std::lock_guard lock(mutex);
  const PoclCache& cache = pocl_cache();
  std::vector<cl::Platform> platforms;
  std::vector<cl::Device> devices;
  try {
    // Khronos's loader cuts this list at its first colon, which would leave a child process one driver.
    const KeptVariable drivers("OCL_ICD_FILENAMES");
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    return {};
  }
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> own;
    try {
      const bool is_pocl = platform.getInfo<CL_PLATFORM_NAME>() == "Portable Computing Language";
      if (is_pocl && cache.folder.empty()) {
        pocl_is_left_out = true;
        continue;
      }
      const KeptSignals signals;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
      static std::once_flag cleaned;
      if (is_pocl) std::call_once(cleaned, &PoclCache::clean, cache);
    } catch (const cl::Error&) {
      continue;
    }
    devices.insert(devices.end(), own.begin(), own.end());
  }
  return devices;
}

std::optional<GpuUuid> uuid_of(const cl::Device& device) {
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_device_uuid") == std::string::npos) return {};
  GpuUuid uuid{};
  device.getInfo(CL_DEVICE_UUID_KHR, &uuid);
  return uuid;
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
         .integrated = unified == CL_TRUE,
         .uuid = uuid_of(device)});
  }
  return result;
} catch (const cl::Error& error) {
  throw DeviceError(fmt::format("cannot list the OpenCL devices: {} returned {}", error.what(), error.err()));
}

constexpr int discrete_preference = 3;

int preference(const OpenClDeviceInfo& device) {
  if (device.type == DeviceType::gpu) return device.integrated ? 2 : discrete_preference;
  return device.type == DeviceType::cpu ? 1 : 0;
}

DeviceLimits limits_of(const OpenClDeviceInfo& info, const cl::Device& device) {
  return {.group = std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                            device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)),
          .local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
          // NVIDIA reports a quarter of the memory, and allows all of it.
          .allocation = is_nvidia(info) ? info.memory_bytes : device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
          .memory = info.memory_bytes,
          // Mesa's CPU driver leaves every loop after this many turns, and reports nothing.
          .loop_turns = info.name.starts_with("llvmpipe") ? 65'535 : UINT64_MAX};
}

/// What only the compiled kernels can tell.
struct KernelNeeds {
  std::uint64_t tile_memory = 0;             ///< The local memory of the corner search.
  std::uint64_t window_memory = 0;           ///< The most of any other kernel.
  std::optional<std::size_t> smaller_group;  ///< If a kernel cannot have the work-group that it asks for.
};

KernelNeeds needs_of(cl::Program program, const cl::Device& device) {
  std::vector<cl::Kernel> kernels;
  program.createKernels(&kernels);
  KernelNeeds needs;
  for (const cl::Kernel& kernel : kernels) {
    std::uint64_t& memory =
        kernel.getInfo<CL_KERNEL_FUNCTION_NAME>() == "find_corners" ? needs.tile_memory : needs.window_memory;
    memory = std::max<std::uint64_t>(memory, kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device));
    const std::size_t allowed = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
    if (allowed < kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device)[0])
      needs.smaller_group = std::min(needs.smaller_group.value_or(allowed), allowed);
  }
  return needs;
}

[[noreturn]] void throw_device_failure(const OpenClDeviceInfo& info, const cl::Error& error) {
  const auto message = [&](const char* cause, const char* remedy) {
    return fmt::format("OpenCL device {} {} ({} returned {}); {}choose another with --tracker", info.name,
                       cause, error.what(), error.err(), remedy);
  };
  switch (error.err()) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      throw DeviceMemoryError(message("is out of memory", "free some, lower --max-features, or "));
    case CL_OUT_OF_RESOURCES:  // Drivers say this of a full memory too.
      throw DeviceMemoryError(message("failed or is out of memory", ""));
    case CL_DEVICE_NOT_AVAILABLE:
      throw DeviceError(message("is taken, as a GPU in exclusive-process mode can be", "wait for it, or "));
    default:
      throw DeviceError(message("failed", ""));
  }
}

}  // namespace

std::string_view type_name(DeviceType type) {
  return type == DeviceType::gpu ? "gpu" : type == DeviceType::cpu ? "cpu" : "other";
}

std::vector<OpenClDeviceInfo> list_opencl_devices() {
  return describe_devices(all_devices());
}

std::vector<OpenClDeviceInfo> rank_opencl_devices(const std::vector<OpenClDeviceInfo>& devices,
                                                  std::string_view choice, std::size_t turn) {
  int index = -1;
  const auto [end, problem] = std::from_chars(choice.data(), choice.data() + choice.size(), index);
  const bool numbered = problem == std::errc() && end == choice.data() + choice.size() && index >= 0;
  if (!numbered && choice != "auto" && choice != "gpu" && choice != "cpu") {
    throw UsageError(fmt::format("--tracker must be auto, gpu, cpu or a device's index, not '{}'", choice));
  }
  if (pocl_is_left_out && (devices.empty() || choice == "cpu") &&
      std::ranges::count(devices, DeviceType::cpu, &OpenClDeviceInfo::type) == 0) {
    throw DeviceError(pocl_cache().problem);
  }
  if (devices.empty()) {
    throw DeviceError(
        "no OpenCL device found; install your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU");
  }
  std::vector<OpenClDeviceInfo> ranked = devices;
  std::erase_if(ranked, [&](const OpenClDeviceInfo& device) {
    return numbered ? device.index != index : choice != "auto" && choice != type_name(device.type);
  });
  if (ranked.empty()) {
    throw DeviceError(
        fmt::format("--tracker {}: no such OpenCL device; `lktrack devices` lists them", choice));
  }
  std::ranges::stable_sort(ranked, std::greater(), preference);
  if (const std::size_t discrete = std::ranges::count(ranked, discrete_preference, preference); discrete > 0)
    std::rotate(ranked.data(), ranked.data() + turn % discrete, ranked.data() + discrete);
  return ranked;
}

OpenClDeviceInfo choose_opencl_device(const std::vector<OpenClDeviceInfo>& devices, std::string_view choice) {
  return rank_opencl_devices(devices, choice).front();
}

TrackerDevice::Impl::Impl(OpenClDeviceInfo chosen, cl::Device handle)
    : info(std::move(chosen)),
      device(std::move(handle)),
      context(device),
      limits(limits_of(info, device)),
      allocator(info.type == DeviceType::cpu ? ImagePool() : ImagePool(pinned_images(context, device))) {}

Program TrackerDevice::Impl::program(int window) {
  for (DeviceLimits fitted = limits;;) {
    const KernelShape shape = fit_shape(fitted, info.type == DeviceType::cpu);
    const cl::Program code = build(kernel_source, shape.flags(window));
    const KernelNeeds needs = needs_of(code, device);
    // A driver may take more than the arrays hold: Mesa 22 counts them twice.
    const bool lower_tiles = needs.tile_memory > limits.local_memory && shape.tile_height > 1;
    const bool smaller_groups = needs.smaller_group && shape.group > 1;
    const std::uint64_t least = std::max(needs.window_memory, lower_tiles ? 0 : needs.tile_memory);
    if (least > limits.local_memory) {
      throw DeviceError(
          fmt::format("OpenCL device {} has {} bytes of local memory, and the kernels need {}; {}choose "
                      "another with --tracker",
                      info.name, limits.local_memory, least, shape.vector == 1 ? "lower --window, or " : ""));
    }
    if (!lower_tiles && !smaller_groups) return {code, shape};
    if (lower_tiles) fitted.local_memory /= 2;
    if (smaller_groups) fitted.group = *needs.smaller_group;
  }
}

cl::Program TrackerDevice::Impl::rig_program(const KernelShape& shape, int window) {
  return build(rig_source, shape.flags(window) + " -DRIG");  // The flags are the key of `programs_`.
}

cl::Program TrackerDevice::Impl::build(std::string (*source)(), std::string flags) {
  if (is_nvidia(info)) flags += " -DPTX_SHUFFLE";
  const std::lock_guard lock(mutex_);
  std::shared_future<cl::Program>& built = programs_[flags];
  if (!built.valid())
    built = std::async(std::launch::deferred, build_cached, context, device, source(), flags);
  try {
    return built.get();
  } catch (const cl::Error&) {
    programs_.erase(flags);  // Unlike the compiler's refusal, a lack of memory may pass.
    throw;
  }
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
