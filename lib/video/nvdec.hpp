#pragma once

#include <memory>

#include "video/av.hpp"

namespace lktrack::video {

/// A CUDA context for NVDEC. FFmpeg loads the driver when it is first needed.
using NvdecDevice = std::shared_ptr<AVBufferRef>;

/// All clips on one GPU share a context. Throws DeviceError.
NvdecDevice open_nvdec(int gpu);

/// Copies frames from the GPU into recycled host buffers.
class FrameDownloader {
 public:
  /// With `luma_only` the other planes stay unwritten. Throws DeviceError.
  AvPointer<AVFrame> download(AVFrame& on_device, bool luma_only);

 private:
  AvPointer<AVBufferPool> pool_;
  int pooled_size_ = 0;
};

}  // namespace lktrack::video
