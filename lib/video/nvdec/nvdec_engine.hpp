#pragma once

#include "video/nvdec/nvidia_driver.hpp"

namespace lktrack::video {

inline int luma_bits(const AVFrame& frame) {
  return describe_pixels(frame).comp[0].depth;
}

/// One session on a video engine: parsed pictures go in, and their luma comes back to the host. The context
/// must be current in all its methods.
class NvdecEngine {
 public:
  enum class Fetched : std::uint8_t { whole, damaged, failed };

  /// Null if the GPU has no room for it. The pictures must be like `sample`.
  static std::unique_ptr<NvdecEngine> open(CUcontext context, const CUVIDEOFORMAT& format,
                                           const AVFrame& sample);
  NvdecEngine(const NvdecEngine&) = delete;
  NvdecEngine& operator=(const NvdecEngine&) = delete;
  ~NvdecEngine();

  bool suits(const CUVIDEOFORMAT& format) const;
  int surfaces() const { return static_cast<int>(made_.ulNumDecodeSurfaces); }

  /// Does not wait.
  bool start_decoding(CUVIDPICPARAMS& coded);
  /// Memory for fetch().
  AvPointer<AVFrame> blank_picture() const;
  /// Waits for the surface.
  Fetched fetch(int surface, const AVFrame& picture);

 private:
  NvdecEngine(CUcontext context, const AVFrame& sample);

  const CudaFunctions& cuda_ = *nvidia_driver()->cuda;
  const CuvidFunctions& video_ = *nvidia_driver()->video;
  const AVFrame& sample_;
  int row_bytes_;
  AvPointer<AVBufferPool> pool_;
  CUVIDDECODECREATEINFO made_{};
  CUvideodecoder decoder_ = nullptr;
  CUstream stream_ = nullptr;
  CUevent copied_ = nullptr;
};

}  // namespace lktrack::video
