#pragma once

#include <cuda_runtime.h>

#include <cstring>
#include <memory>

namespace lktrack::solver::cuda {

/// Throws DeviceError unless `status` is success.
void check(cudaError_t status, const char* doing);

/// One solver's stream and memory: the Memory of solver/workspace_binding.hpp.
///
/// A job's arrays lie in one device buffer, inputs first, then outputs, then scratch. A pinned buffer
/// mirrors the inputs and outputs. So a job is one upload, its kernel, one download and one wait.
class DeviceMemory {
 public:
  explicit DeviceMemory(int device);

  /// Calls bind(), which places the job's arrays, and uploads the inputs. A first call only measures.
  template <class Bind>
  auto upload(Bind bind) {
    start_pass(false);
    bind();
    reserve();
    start_pass(true);
    const auto bound = bind();
    check(cudaMemcpyAsync(device_.get(), host_.get(), inputs_end_, cudaMemcpyHostToDevice, stream()),
          "uploading");
    return bound;
  }

  /// Waits for the kernel and makes the outputs readable through fetched().
  void download();

  template <class Range>
  auto* input(const Range& values) {
    typename Range::value_type* pointer = nullptr;
    if (is_placing_ && !values.empty()) {
      std::memcpy(host_.get() + used_, values.data(), values.size() * sizeof(*pointer));
    }
    scratch(pointer, values.size());
    inputs_end_ = outputs_end_ = used_;
    return pointer;
  }
  template <class T>
  void output(T*& pointer, std::size_t count) {
    scratch(pointer, count);
    outputs_end_ = used_;
  }
  template <class T>
  void scratch(T*& pointer, std::size_t count) {
    pointer = is_placing_ ? reinterpret_cast<T*>(device_.get() + used_) : nullptr;
    used_ += (count * sizeof(T) + alignment - 1) / alignment * alignment;
  }
  template <class T>
  const T* fetched(const T* pointer) const {
    return reinterpret_cast<const T*>(host_.get() +
                                      (reinterpret_cast<const std::byte*>(pointer) - device_.get()));
  }

  cudaStream_t stream() const { return stream_.get(); }

 private:
  static constexpr std::size_t alignment = 256;
  using Buffer = std::unique_ptr<std::byte, cudaError_t (*)(void*)>;

  void start_pass(bool is_placing);
  void reserve();

  int index_;
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  Buffer device_{nullptr, cudaFree};
  Buffer host_{nullptr, cudaFreeHost};
  std::size_t device_bytes_ = 0, host_bytes_ = 0;
  std::size_t used_ = 0, inputs_end_ = 0, outputs_end_ = 0;
  bool is_placing_ = false;
};

}  // namespace lktrack::solver::cuda
