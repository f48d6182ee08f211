#include "video/decode/codec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "core/errors.hpp"
#include "video/source.hpp"

namespace lktrack::video {
namespace {

/// Other decoders, such as those of VP8, Theora and MPEG-4, keep state in each thread, so that damage that
/// they do not notice gives other pixels for each number of threads.
bool threads_change_nothing(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9 ||
         codec == AV_CODEC_ID_AV1 || is_intra_only(codec);
}

}  // namespace

void check_frame_size(const std::string& name, int width, int height) {
  if (width <= max_frame_side && height <= max_frame_side && std::int64_t{width} * height <= max_frame_pixels)
    return;
  throw InputError(
      fmt::format("{} is {}x{}, over the limit of {} pixels a side and {} megapixels; scale it down", name,
                  width, height, max_frame_side, max_frame_pixels / 1000000));
}

template <class Call>
int Codec::checking_memory(const Call& call) {
  errno =
      0;  // Decoders do not all hand the cause on, and some say ENOMEM for a size that damage has made up.
  const int status = call();
  if (status < 0 && status != AVERROR(EAGAIN) && status != AVERROR_EOF && errno == ENOMEM)
    throw NoMemoryForFrame(std::max(context_->width, 1), std::max(context_->height, 1));
  return status;
}

Codec::Codec(const StreamInfo& stream, AVCodecID id, const CodecOptions& options) : marks_(id) {
  const AVCodec* decoder = avcodec_find_decoder(id);
  if (decoder == nullptr) {
    throw InputError(
        fmt::format("{} is in a codec that this build cannot decode ({}); convert it to H.264 or ProRes",
                    stream.name, avcodec_get_name(id)));
  }
  context_ = own(avcodec_alloc_context3(decoder));
  if (avcodec_parameters_to_context(context_.get(), stream.codec.get()) < 0) throw std::bad_alloc();
  context_->codec_id = id;
  context_->opaque = static_cast<DamageListener*>(this);
  context_->max_pixels = max_coded_pixels;
  context_->thread_count = threads_change_nothing(id) ? options.threads : 1;
  // Slice threads turn off the detection of damage in H.264.
  context_->thread_type = FF_THREAD_FRAME;
  // Builds of FFmpeg with --enable-gray then skip chroma. In the 4:4:4 profiles the planes may be RGB.
  if (options.luma_only && id == AV_CODEC_ID_H264 && !is_h264_444(*stream.codec))
    context_->flags |= AV_CODEC_FLAG_GRAY;
  // Otherwise the decoder guesses how far frames are reordered, and drops one when it was wrong.
  if (id == AV_CODEC_ID_H264) context_->strict_std_compliance = FF_COMPLIANCE_STRICT;
  // These decoders return half a picture in silence unless told to fail. Others, such as TIFF's, would then
  // fail on any unknown tag.
  if (id == AV_CODEC_ID_MJPEG || id == AV_CODEC_ID_PRORES) context_->err_recognition |= AV_EF_EXPLODE;
  // Later versions would drop in silence the pictures that they flag.
  if (id == AV_CODEC_ID_HEVC) context_->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
  if (needs_block_marks(id)) {
    context_->get_buffer2 = get_marked_buffer;
#if LIBAVCODEC_VERSION_MAJOR < 60
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    context_->thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#endif
  }
  const int status = checking_memory([&] { return avcodec_open2(context_.get(), decoder, nullptr); });
  if (status < 0) {
    throw InputError(fmt::format("{} has a damaged or unsupported {} header: {}", stream.name,
                                 avcodec_get_name(id), av_error_text(status)));
  }
}

int Codec::get_marked_buffer(AVCodecContext* context, AVFrame* buffer, int flags) {
  const int status = avcodec_default_get_buffer2(context, buffer, flags);
  if (status < 0) return status;
  auto* self = static_cast<Codec*>(static_cast<DamageListener*>(context->opaque));
  return self->marks_.mark(*buffer) ? 0 : AVERROR(ENOMEM);
}

int Codec::send(const AVPacket* packet, std::int64_t number) {
  if (packet == nullptr) return avcodec_send_packet(context_.get(), nullptr);
  if (packet->size == 0) return AVERROR_INVALIDDATA;
  if (av_packet_ref(numbered_.get(), packet) < 0) throw std::bad_alloc();
  numbered_->pts = numbered_->dts = number;
  const int status = checking_memory([&] { return avcodec_send_packet(context_.get(), numbered_.get()); });
  av_packet_unref(numbered_.get());
  return status;
}

int Codec::receive(AvPointer<AVFrame>& frame) {
  if (!frame) frame = own(av_frame_alloc());
  const int status = checking_memory([&] { return avcodec_receive_frame(context_.get(), frame.get()); });
  if (status < 0 || !needs_block_marks(context_->codec_id)) return status;
  if (marks_.is_unfinished(*frame)) frame->decode_error_flags |= FF_DECODE_ERROR_INVALID_BITSTREAM;
  if (marks_.follows_damage(*frame)) hear();
  return status;
}

double Codec::fps() const {
  return context_->framerate.num > 0 && context_->framerate.den > 0 ? av_q2d(context_->framerate) : 0;
}

}  // namespace lktrack::video
