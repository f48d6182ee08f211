#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <future>
#include <map>
#include <mutex>
#include <string>

#include "tracking/device.hpp"
#include "tracking/limits.hpp"

namespace lktrack::tracking {

inline bool is_nvidia(const OpenClDeviceInfo& info) {
  return info.platform == "NVIDIA CUDA";
}

struct Program {
  cl::Program code;
  KernelShape shape;
};

class TrackerDevice::Impl {
 public:
  Impl(OpenClDeviceInfo chosen, cl::Device handle);

  /// The kernels for this LK window, fitted to the limits, and compiled or loaded once.
  Program program(int window);

  /// The kernels of stereo and 360° clips. They are apart, so that other clips need not wait for them.
  cl::Program rig_program(const KernelShape& shape, int window);

  /// Throws the DeviceError for a failed OpenCL call.
  [[noreturn]] void fail(const cl::Error& error) const;

  const OpenClDeviceInfo info;
  const cl::Device device;
  const cl::Context context;
  DeviceLimits limits;  ///< Tests lower them.
  const ImageAllocator allocator;

 private:
  cl::Program build(std::string (*source)(), std::string flags);

  std::mutex mutex_;
  std::map<std::string, std::shared_future<cl::Program>> programs_;  ///< By flags. A failure is kept too.
};

/// The tracker's files of cl/, embedded by the build.
std::string kernel_source();
std::string rig_source();

/// Builds a program, through the cache on disk. A cache that is unusable or damaged only costs time.
cl::Program build_cached(const cl::Context& context, const cl::Device& device, const std::string& source,
                         const std::string& flags);

/// Allocates page-locked memory.
ImageAllocator pinned_images(const cl::Context& context, const cl::Device& device);

}  // namespace lktrack::tracking
