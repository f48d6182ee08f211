#include "video/nvdec/nvidia_driver.hpp"

#include <cstring>
#include <optional>
#include <vector>

#include "core/errors.hpp"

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
      driver.cuda->cuDeviceGetUuid == nullptr || driver.video->cuvidGetDecoderCaps == nullptr ||
      driver.video->cuvidGetDecodeStatus == nullptr) {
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

std::vector<GpuIdentity> list_gpus(const CudaFunctions& cuda) {
  constexpr int exclusive_process = 3;  // CU_COMPUTEMODE_EXCLUSIVE_PROCESS, which the codec headers lack.
  int count = 0;
  if (cuda.cuInit(0) != CUDA_SUCCESS || cuda.cuDeviceGetCount(&count) != CUDA_SUCCESS) return {};
  std::vector<GpuIdentity> gpus(count);
  for (int index = 0; index < count; ++index) {
    CUdevice device = 0;
    CUuuid uuid{};
    int mode = 0;
    cuda.cuDeviceGet(&device, index);
    cuda.cuDeviceGetUuid(&uuid, device);
    cuda.cuDeviceGetAttribute(&mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device);
    std::memcpy(gpus[index].uuid.data(), uuid.bytes, sizeof(GpuUuid));
    gpus[index].exclusive = mode == exclusive_process;
  }
  return gpus;
}

}  // namespace

const NvidiaDriver* nvidia_driver() {
  static const std::optional<NvidiaDriver> driver = load_driver();
  return driver ? &*driver : nullptr;
}

CUcontext primary_context(const GpuChoice& gpu) {
  std::vector<GpuIdentity> gpus;
  if (nvidia_driver() != nullptr) gpus = list_gpus(*nvidia_driver()->cuda);
  if (gpus.empty()) {
    throw DeviceError(
        "--decoder nvdec needs an NVIDIA GPU and its driver, and none was found; use --decoder auto");
  }
  const CudaFunctions& cuda = *nvidia_driver()->cuda;
  const std::size_t index = gpu.pick(gpus);
  CUdevice device = 0;
  CUcontext context = nullptr;
  cuda.cuDeviceGet(&device, static_cast<int>(index));
  if (cuda.cuDevicePrimaryCtxRetain(&context, device) == CUDA_SUCCESS) return context;
  throw DeviceError(gpus[index].exclusive
                        ? "--decoder nvdec: the GPU is in exclusive-process mode, and the tracker or another "
                          "program has its one context; use --decoder auto or --tracker cpu"
                        : "--decoder nvdec cannot open the GPU; free it, or use --decoder auto");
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
