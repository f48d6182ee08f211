#include "tracking/opencl.hpp"

namespace lktrack::tracking {

// Mapping an ALLOC_HOST_PTR buffer is OpenCL's way to page-locked memory.
ImageAllocator pinned_images(const cl::Context& context, const cl::Device& device) {
  return [context, queue = cl::CommandQueue(context, device)](int width, int height) -> GrayImage {
    const std::size_t size = static_cast<std::size_t>(width) * height;
    try {
      const cl::Buffer buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size);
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
