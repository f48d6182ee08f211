#pragma once

#include <functional>

#include "video/av.hpp"

struct AVAudioFifo;
struct SwrContext;

namespace lktrack::video {

/// Decodes a stream of sound and encodes it as AAC. Times are counted in samples of the result.
class AacEncoder {
 public:
  using Sink = std::function<void(AVPacket&)>;

  /// Throws InputError, with the cause alone, if this FFmpeg cannot do it.
  explicit AacEncoder(const AVCodecParameters& source);

  const AVCodecContext& encoder() const { return *encoder_; }

  /// `seconds` is when the packet is heard. False if it cannot be decoded, which leaves silence.
  bool add(const AVPacket& packet, double seconds, const Sink& sink);
  void finish(const Sink& sink);

 private:
  AvPointer<AVFrame> make_frame(int samples) const;
  void store(const AVFrame& frame);
  void encode_stored(int least, const Sink& sink);
  void encode(const AVFrame* frame, const Sink& sink);

  AvPointer<AVCodecContext> decoder_, encoder_;
  std::shared_ptr<SwrContext> resampler_;
  std::shared_ptr<AVAudioFifo> stored_;
  std::int64_t next_sample_ = AV_NOPTS_VALUE;  ///< The time of the first that is stored.
};

}  // namespace lktrack::video
