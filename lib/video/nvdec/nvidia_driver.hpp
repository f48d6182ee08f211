#pragma once

// NVIDIA's libraries are loaded when first needed, so that the program starts without them.

#define FFNV_LOG_FUNC(...) static_cast<void>(logctx)
#define FFNV_DEBUG_LOG_FUNC(...)
#include <ffnvcodec/dynlink_loader.h>

#include "core/gpu_choice.hpp"
#include "video/av.hpp"

namespace lktrack::video {

struct NvidiaDriver {
  CudaFunctions* cuda = nullptr;
  CuvidFunctions* video = nullptr;
  CUresult (*allocate_pinned)(void** memory, std::size_t bytes) = nullptr;
  CUresult (*free_pinned)(void* memory) = nullptr;
};

/// Null if it is not installed.
const NvidiaDriver* nvidia_driver();

/// The primary context of a GPU. It is the solver's too: a context of its own would
/// take 500 MB and a third turn on the GPU. It lasts as long as the process. Throws DeviceError.
CUcontext primary_context(const GpuChoice& gpu);

/// Makes a context current on this thread for a while.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context);
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext();
};

/// Page-locked buffers, which the GPU fills without the help of a core.
AvPointer<AVBufferPool> make_pinned_pool(CUcontext context, std::size_t bytes);

}  // namespace lktrack::video
