#include <cstring>

#include "cuda_solver.cuh"
#include "solver/cuda_backend.hpp"

namespace lktrack::solver {
namespace {

constexpr int compiled_for[] = {__CUDA_ARCH_LIST__};  // Rising, with 750 for 7.5.

/// A program runs on any driver of its toolkit's major version.
std::string driver_needed() {
  constexpr int major = CUDART_VERSION / 1000;
  const std::string release = major == 12   ? " (driver 525 or later)"
                              : major == 13 ? " (driver 580 or later)"
                                            : "";
  return "CUDA " + std::to_string(major) + release;
}

CudaDevices explain_no_devices(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return {{}, "no NVIDIA driver is installed"};
  if (status == cudaErrorInsufficientDriver) {
    return {{},
            "the NVIDIA driver supports only CUDA " + std::to_string(driver / 1000) + "." +
                std::to_string(driver % 1000 / 10) + ", and this build needs " + driver_needed(),
            true};
  }
  if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary) return {{}, cudaGetErrorString(status)};
  return {{}, std::string("CUDA does not start: ") + cudaGetErrorString(status), true};
}

int attribute_of(int device, cudaDeviceAttr attribute) {
  int value = 0;
  cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

}  // namespace

CudaDevices list_cuda_devices() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess)
    return explain_no_devices(status);
  CudaDevices devices;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    if (cudaGetDeviceProperties(&properties, index) != cudaSuccess) continue;
    const int capability = 10 * properties.major + properties.minor;
    if (10 * capability >= compiled_for[0] && properties.cooperativeLaunch != 0) {
      devices.usable.push_back({index, properties.name, capability, properties.totalGlobalMem});
      CudaDevice& device = devices.usable.back();
      std::memcpy(device.identity.uuid.data(), properties.uuid.bytes, sizeof(GpuUuid));
      device.identity.exclusive =
          attribute_of(index, cudaDevAttrComputeMode) == cudaComputeModeExclusiveProcess;
      device.has_watchdog = attribute_of(index, cudaDevAttrKernelExecTimeout) != 0;
    }
  }
  if (devices.usable.empty()) {
    devices.why_none = "no GPU has compute capability " + std::to_string(compiled_for[0] / 100) + "." +
                       std::to_string(compiled_for[0] / 10 % 10) + " or later";
    devices.is_surprising = true;
  }
  return devices;
}

std::shared_ptr<Solver> make_cuda_solver(const CudaDevice& device) {
  return std::make_shared<cuda::CudaSolver>(device);
}

cuda::CudaSolver::CudaSolver(const CudaDevice& device)
    : device_name_(device.name), has_watchdog_(device.has_watchdog), memory_(device.index) {
  check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device.index),
        "reading the GPU's size");
}

}  // namespace lktrack::solver
