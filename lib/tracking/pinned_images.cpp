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

struct Pinner {
  cl::Context context;
  cl::CommandQueue queue;
  CreateBufferNv create_nv = nullptr;

  /// ALLOC_HOST_PTR is OpenCL's way to page-locked memory. NVIDIA gives such a buffer a twin on the device,
  /// unless it is made through their extension.
  cl::Buffer make_buffer(std::size_t size) const {
    constexpr cl_bitfield on_host = 1, pinned = 2;
    cl_mem buffer = create_nv != nullptr
                        ? create_nv(context(), CL_MEM_READ_WRITE, on_host | pinned, size, nullptr, nullptr)
                        : nullptr;
    return buffer != nullptr ? cl::Buffer(buffer)
                             : cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size);
  }
};

class PinnedBlock {
 public:
  PinnedBlock(const Pinner& pinner, std::size_t size)
      : queue_(pinner.queue),
        buffer_(pinner.make_buffer(size)),
        bytes_(queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size)) {}
  PinnedBlock(const PinnedBlock&) = delete;
  PinnedBlock& operator=(const PinnedBlock&) = delete;

  ~PinnedBlock() {
    clEnqueueUnmapMemObject(queue_(), buffer_(), bytes_, 0, nullptr, nullptr);
    clFinish(queue_());
  }

  std::uint8_t* bytes() const { return static_cast<std::uint8_t*>(bytes_); }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  void* bytes_;
};

}  // namespace

ImageAllocator pinned_images(const cl::Context& context, const cl::Device& device) {
  const auto pinner =
      std::make_shared<Pinner>(Pinner{context, {context, device}, find_create_buffer_nv(device)});
  return [pinner](int width, int height) -> GrayImage {
    try {
      const auto block = std::make_shared<PinnedBlock>(*pinner, static_cast<std::size_t>(width) * height);
      return {width, height, {block, block->bytes()}};
    } catch (const cl::Error&) {
      return allocate_image(width, height);  // Pinned memory is limited; ordinary memory is only slower.
    }
  };
}

}  // namespace lktrack::tracking
