#include "video/nvdec/nvidia_driver.hpp"

#include <optional>

namespace lktrack::video {
namespace {

std::optional<NvidiaDriver> load_driver() {
  NvidiaDriver driver;
  if (cuvid_load_functions(&driver.video, nullptr) != 0 || cuda_load_functions(&driver.cuda, nullptr) != 0)
    return {};
  driver.allocate_pinned =
      reinterpret_cast<decltype(driver.allocate_pinned)>(dlsym(driver.cuda->lib, "cuMemAllocHost_v2"));
  driver.free_pinned =
      reinterpret_cast<decltype(driver.free_pinned)>(dlsym(driver.cuda->lib, "cuMemFreeHost"));
  if (driver.allocate_pinned == nullptr || driver.free_pinned == nullptr ||
      driver.video->cuvidGetDecoderCaps == nullptr || driver.video->cuvidGetDecodeStatus == nullptr) {
    return {};
  }
  return driver;
}

void free_pinned_buffer(void* context, std::uint8_t* memory) {
  const CurrentContext current(static_cast<CUcontext>(context));
  nvidia_driver()->free_pinned(memory);
}

// FFmpeg 4 counts bytes in an int, and later versions in a size_t.
AVBufferRef* allocate_pinned_buffer(void* context, decltype(AVBufferRef::size) bytes) {
  const CurrentContext current(static_cast<CUcontext>(context));
  void* memory = nullptr;
  if (nvidia_driver()->allocate_pinned(&memory, bytes) != CUDA_SUCCESS) return nullptr;
  return av_buffer_create(static_cast<std::uint8_t*>(memory), bytes, free_pinned_buffer, context, 0);
}

}  // namespace

const NvidiaDriver* nvidia_driver() {
  static const std::optional<NvidiaDriver> driver = load_driver();
  return driver ? &*driver : nullptr;
}

CUcontext primary_context(int gpu) {
  if (nvidia_driver() == nullptr) return nullptr;
  const CudaFunctions& cuda = *nvidia_driver()->cuda;
  int count = 0;
  CUdevice device = 0;
  CUcontext context = nullptr;
  const bool opened = cuda.cuInit(0) == CUDA_SUCCESS && cuda.cuDeviceGetCount(&count) == CUDA_SUCCESS &&
                      count > 0 && cuda.cuDeviceGet(&device, gpu % count) == CUDA_SUCCESS &&
                      cuda.cuDevicePrimaryCtxRetain(&context, device) == CUDA_SUCCESS;
  return opened ? context : nullptr;
}

CurrentContext::CurrentContext(CUcontext context) {
  nvidia_driver()->cuda->cuCtxPushCurrent(context);
}

CurrentContext::~CurrentContext() {
  CUcontext popped = nullptr;
  nvidia_driver()->cuda->cuCtxPopCurrent(&popped);
}

AvPointer<AVBufferPool> make_pinned_pool(CUcontext context, std::size_t bytes) {
  return own(av_buffer_pool_init2(bytes, context, allocate_pinned_buffer, nullptr));
}

}  // namespace lktrack::video
