#pragma once

#include "video/av_log.hpp"
#include "video/decode/block_marks.hpp"
#include "video/options.hpp"
#include "video/packet.hpp"

namespace lktrack::video {

/// The limit for libavcodec, which counts the padding of its buffers too.
inline constexpr std::int64_t max_coded_pixels = max_frame_pixels + max_frame_pixels / 16;

/// Throws InputError if a frame of this size is beyond the limits.
void check_frame_size(const std::string& name, int width, int height);

struct CodecOptions {
  int threads = 1;
  bool luma_only = false;  ///< The colour planes will not be read.
};

/// One libavcodec decoder.
class Codec : private DamageListener {
 public:
  /// Throws InputError if this build has no decoder for the stream.
  Codec(const StreamInfo& stream, AVCodecID id, const CodecOptions& options);

  /// The packet's picture will have `number` as its pts. Null asks for the remaining pictures.
  int send(const AVPacket* packet, std::int64_t number);
  /// As avcodec_receive_frame. A picture that was left unfinished gets an error flag too.
  int receive(AvPointer<AVFrame>& frame);
  /// Makes a drained decoder ready for another stream of the same kind.
  void reset() { avcodec_flush_buffers(context_.get()); }

  /// The rate that the bitstream itself declares, or 0.
  double fps() const;
  /// Whether a picture that is still to come may be damaged. With one thread, its flags will tell.
  bool take_complaint() { return take(); }
  /// Whether a recent packet of H.264 or HEVC has begun a picture.
  bool has_begun(std::int64_t number) { return marks_.has_begun(number); }

 private:
  /// Makes a call into the decoder. Throws NoMemoryForFrame where that would pass for damage.
  template <class Call>
  int checking_memory(const Call& call);
  static int get_marked_buffer(AVCodecContext* context, AVFrame* buffer, int flags);

  BlockMarks marks_;
  AvPointer<AVCodecContext> context_;
  AvPointer<AVPacket> numbered_ = own(av_packet_alloc());
};

}  // namespace lktrack::video
