#include <fmt/format.h>

#include "command.hpp"
#include "console.hpp"
#include "core/errors.hpp"

namespace lktrack::app {
namespace {

constexpr double gibibyte = 1 << 30;

std::string describe_trackers() {
  const std::vector<tracking::OpenClDeviceInfo> devices = tracking::list_opencl_devices();
  std::string text = "OpenCL devices, for --tracker:\n";
  for (const tracking::OpenClDeviceInfo& device : devices) {
    text += fmt::format("  {}  {}  {} ({}, {} compute units, {:.1f} GiB)\n", device.index,
                        tracking::type_name(device.type), device.name, device.platform, device.compute_units,
                        device.memory_bytes / gibibyte);
  }
  try {
    return text + fmt::format("  auto picks {}\n", tracking::choose_opencl_device(devices, "auto").index);
  } catch (const DeviceError& error) {
    return text + fmt::format("  none: {}\n", error.what());
  }
}

std::string describe_solvers() {
  const solver::CudaDevices devices = solver::list_cuda_devices();
  std::string text = "CUDA devices, for --solver:\n";
  for (const solver::CudaDevice& device : devices.usable) {
    text += fmt::format("  {}  {} (compute capability {}.{}, {:.1f} GiB{}{})\n", device.index, device.name,
                        device.compute_capability / 10, device.compute_capability % 10,
                        device.memory_bytes / gibibyte,
                        device.identity.exclusive ? ", exclusive-process mode" : "",
                        device.has_watchdog ? ", drives a display" : "");
  }
  if (devices.usable.empty()) text += fmt::format("  none: {}\n", devices.why_none);
  return text + fmt::format("  auto picks {}\n", devices.usable.empty() ? "cpu" : "cuda");
}

}  // namespace

Command devices_command() {
  return {
      "devices", "List the OpenCL and CUDA devices, and which auto picks.", {}, {}, "", [](const Arguments&) {
        print_data(describe_trackers() + describe_solvers());
        return pipeline::Outcome::done;
      }};
}

}  // namespace lktrack::app
