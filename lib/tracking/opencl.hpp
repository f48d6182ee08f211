#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <map>
#include <mutex>
#include <string>

#include "tracking/device.hpp"

namespace lktrack::tracking {

class TrackerDevice::Impl {
 public:
  Impl(OpenClDeviceInfo chosen, cl::Device handle);

  /// The kernels for this LK window, compiled or loaded once.
  cl::Program program(int window);

  /// Throws the DeviceError for a failed OpenCL call.
  [[noreturn]] void fail(const cl::Error& error) const;

  const OpenClDeviceInfo info;
  const cl::Device device;
  const cl::Context context;
  const int vector;  ///< Pixels that a lane takes at once: 8 on a CPU, 1 elsewhere.
  const ImageAllocator allocator;

 private:
  std::mutex mutex_;
  std::map<int, cl::Program> programs_;
};

/// The files of cl/, embedded by the build.
std::string kernel_source();

/// Builds the kernels, through the cache on disk. A cache that is unusable or damaged only costs time.
cl::Program build_cached(const cl::Context& context, const cl::Device& device, const std::string& flags);

/// PoCL offers no device if it cannot write its own cache. This points it to a temporary folder then.
void prepare_pocl_cache();

/// Allocates page-locked memory.
ImageAllocator pinned_images(const cl::Context& context, const cl::Device& device);

}  // namespace lktrack::tracking
