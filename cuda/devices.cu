#include "cuda_solver.cuh"
#include "solver/cuda_backend.hpp"

namespace lktrack::solver {
namespace {

constexpr int compiled_for[] = {__CUDA_ARCH_LIST__};  // Rising, with 750 for 7.5.

std::string explain_no_devices(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver supports CUDA " + std::to_string(driver / 1000) +
           ", and this build needs CUDA " + std::to_string(CUDART_VERSION / 1000);
  }
  return cudaGetErrorString(status);
}

}  // namespace

CudaDevices list_cuda_devices() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return {{}, explain_no_devices(status)};
  }
  CudaDevices devices;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    if (cudaGetDeviceProperties(&properties, index) != cudaSuccess) continue;
    const int capability = 10 * properties.major + properties.minor;
    if (10 * capability >= compiled_for[0] && properties.cooperativeLaunch != 0) {
      devices.usable.push_back({index, properties.name, capability, properties.totalGlobalMem});
    }
  }
  if (devices.usable.empty()) {
    devices.why_none = "no GPU has compute capability " + std::to_string(compiled_for[0] / 100) + "." +
                       std::to_string(compiled_for[0] / 10 % 10) + " or later";
  }
  return devices;
}

std::shared_ptr<Solver> make_cuda_solver(const CudaDevice& device) {
  return std::make_shared<cuda::CudaSolver>(device);
}

cuda::CudaSolver::CudaSolver(const CudaDevice& device) : device_name_(device.name), memory_(device.index) {
  check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device.index),
        "reading the GPU's size");
}

}  // namespace lktrack::solver
