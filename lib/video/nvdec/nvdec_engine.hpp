#pragma once

#include <deque>
#include <vector>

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

  /// A fetch runs a small kernel, which has to wait for its context's turn on the GPU. With several under
  /// way, one turn serves them all, and the engine is not left idle meanwhile.
  static constexpr std::size_t most_fetches = 3;
  /// The pictures that are left to the engine, so that it has the next one when it finishes one.
  static constexpr std::size_t most_decoding = 2;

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
  /// Memory for a fetch.
  AvPointer<AVFrame> blank_picture() const;
  /// Waits for the surface, but not for its copy. Neither it nor the picture may be reused until the fetch is
  /// finished.
  bool start_fetch(int surface, const AVFrame& picture);
  std::size_t fetches() const { return fetches_.size(); }
  /// Waits for the oldest.
  Fetched finish_fetch();

 private:
  struct Fetch {
    int surface = 0;
    CUdeviceptr mapped = 0;
    CUevent copied = nullptr;
    bool is_queued = false;
  };

  NvdecEngine(CUcontext context, const AVFrame& sample);

  const CudaFunctions& cuda_ = *nvidia_driver()->cuda;
  const CuvidFunctions& video_ = *nvidia_driver()->video;
  const AVFrame& sample_;
  int row_bytes_;
  AvPointer<AVBufferPool> pool_;
  CUVIDDECODECREATEINFO made_{};
  CUvideodecoder decoder_ = nullptr;
  CUstream stream_ = nullptr;
  std::vector<CUevent> events_;  ///< The fetches take them in turn.
  std::size_t started_ = 0;
  std::deque<Fetch> fetches_;
};

}  // namespace lktrack::video
