#include <algorithm>
#include <string>

#include "core/errors.hpp"
#include "device_memory.cuh"

namespace lktrack::solver::cuda {

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next solver on this thread would take it for its own.
  const std::string message =
      std::string("the CUDA solver failed while ") + doing + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation)
    throw DeviceMemoryError(message + "; free the GPU or use --solver cpu");
  const bool is_old = status == cudaErrorUnsupportedPtxVersion || status == cudaErrorCallRequiresNewerDriver;
  throw DeviceError(message + (is_old ? "; update the NVIDIA driver" : "; free the GPU") +
                    " or use --solver cpu");
}

DeviceMemory::DeviceMemory(int device) : index_(device) {
  check(cudaSetDevice(index_), "opening the GPU");
  cudaStream_t stream = nullptr;
  // The next keyframe waits for it, while the decoder's copies in the same context have frames in hand.
  int least = 0, highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&least, &highest), "opening the GPU");
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest), "creating a stream");
  stream_.reset(stream);
}

void DeviceMemory::start_pass(bool is_placing) {
  is_placing_ = is_placing;
  used_ = inputs_end_ = outputs_end_ = 0;
}

void DeviceMemory::reserve() {
  check(cudaSetDevice(index_), "selecting the GPU");
  const auto grow = [](Buffer& buffer, std::size_t& bytes, std::size_t needed,
                       cudaError_t (*allocate)(void**, size_t)) {
    if (buffer && needed <= bytes) return;
    buffer.reset();
    // Windows grow a little at a time, and need room to spare. Whole maps seldom come, and have doubled.
    constexpr std::size_t least = 4 << 20;
    bytes = std::max(needed + std::min(needed / 4, least), least);
    void* memory = nullptr;
    check(allocate(&memory, bytes), "allocating memory");
    buffer.reset(static_cast<std::byte*>(memory));
  };
  grow(device_, device_bytes_, used_, cudaMalloc);
  grow(host_, host_bytes_, outputs_end_, cudaMallocHost);
}

void DeviceMemory::download() {
  check(cudaGetLastError(), "starting a kernel");
  check(cudaMemcpyAsync(host_.get() + inputs_end_, device_.get() + inputs_end_, outputs_end_ - inputs_end_,
                        cudaMemcpyDeviceToHost, stream()),
        "downloading");
  // This spins. The waits are short, and a thread that sleeps wakes late and on a core with cold caches.
  check(cudaStreamSynchronize(stream()), "solving");
}

}  // namespace lktrack::solver::cuda
