#include "tracking/opencl.hpp"

namespace lktrack::tracking {
namespace {

using CreateBufferNv = cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);

/// Null unless the device has cl_nv_create_buffer.
CreateBufferNv find_create_buffer_nv(const cl::Device& device) {
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_create_buffer") == std::string::npos) return nullptr;
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  return reinterpret_cast<CreateBufferNv>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clCreateBufferNV"));
}

/// ALLOC_HOST_PTR is OpenCL's way to page-locked memory. NVIDIA gives such a buffer a twin on the device,
/// unless it is made through their extension.
cl::Buffer make_host_buffer(const cl::Context& context, CreateBufferNv create_nv, std::size_t size) {
  constexpr cl_bitfield on_host = 1, pinned = 2;
  cl_mem buffer = create_nv != nullptr
                      ? create_nv(context(), CL_MEM_READ_WRITE, on_host | pinned, size, nullptr, nullptr)
                      : nullptr;
  return buffer != nullptr ? cl::Buffer(buffer)
                           : cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size);
}

}  // namespace

ImageAllocator pinned_images(const cl::Context& context, const cl::Device& device) {
  return [context, queue = cl::CommandQueue(context, device), create_nv = find_create_buffer_nv(device)](
             int width, int height) -> GrayImage {
    const std::size_t size = static_cast<std::size_t>(width) * height;
    try {
      const cl::Buffer buffer = make_host_buffer(context, create_nv, size);
      void* pixels = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size);
      return {width, height, {static_cast<std::uint8_t*>(pixels), [queue, buffer](std::uint8_t* mapped) {
                                clEnqueueUnmapMemObject(queue(), buffer(), mapped, 0, nullptr, nullptr);
                                clFinish(queue());
                              }}};
    } catch (const cl::Error&) {
      return allocate_image(width, height);  // Pinned memory is limited; ordinary memory is only slower.
    }
  };
}

}  // namespace lktrack::tracking
