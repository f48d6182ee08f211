#include "video/encode/aac_encoder.hpp"

extern "C" {
#include <libavutil/audio_fifo.h>
#include <libavutil/channel_layout.h>
#include <libswresample/swresample.h>
}

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"

namespace lktrack::video {
namespace {

// FFmpeg 5.1 replaced the masks of channels by a struct. `sound` is a codec's context or a frame.
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 28, 100)
int channels_of(const auto& sound) {
  return sound.ch_layout.nb_channels;
}
bool has_channel_order(const AVFrame& frame) {
  return frame.ch_layout.order != AV_CHANNEL_ORDER_UNSPEC;
}
void set_usual_channels(auto& sound, int count) {
  av_channel_layout_default(&sound.ch_layout, count);
}
#else
int channels_of(const auto& sound) {
  return sound.channels;
}
bool has_channel_order(const AVFrame& frame) {
  return frame.channel_layout != 0;
}
void set_usual_channels(auto& sound, int count) {
  sound.channels = count;
  sound.channel_layout = av_get_default_channel_layout(count);
}
#endif

void check_sound(int code) {
  if (code < 0) throw InputError(av_error_text(code));
}

}  // namespace

AacEncoder::AacEncoder(const AVCodecParameters& source) {
  const AVCodec *from = avcodec_find_decoder(source.codec_id), *to = avcodec_find_encoder_by_name("aac");
  check_sound(from == nullptr ? AVERROR_DECODER_NOT_FOUND : to == nullptr ? AVERROR_ENCODER_NOT_FOUND : 0);
  decoder_ = own(avcodec_alloc_context3(from));
  check_sound(avcodec_parameters_to_context(decoder_.get(), &source));
  check_sound(avcodec_open2(decoder_.get(), nullptr, nullptr));
  const int channels = channels_of(*decoder_) > 0 ? channels_of(*decoder_) : 2;
  encoder_ = own(avcodec_alloc_context3(to));
  set_usual_channels(*encoder_, channels);
  encoder_->sample_fmt = AV_SAMPLE_FMT_FLTP;
  encoder_->sample_rate = decoder_->sample_rate == 44100 ? 44100 : 48000;
  encoder_->time_base = {1, encoder_->sample_rate};
  encoder_->bit_rate = 128'000 * channels;
  encoder_->flags |= AV_CODEC_FLAG_BITEXACT | AV_CODEC_FLAG_GLOBAL_HEADER;
  check_sound(avcodec_open2(encoder_.get(), nullptr, nullptr));
  resampler_.reset(swr_alloc(), [](SwrContext* context) { swr_free(&context); });
  stored_.reset(av_audio_fifo_alloc(encoder_->sample_fmt, channels, 1), av_audio_fifo_free);
  if (!resampler_ || !stored_) throw std::bad_alloc();
}

AvPointer<AVFrame> AacEncoder::make_frame(int samples) const {
  auto frame = own(av_frame_alloc());
  set_usual_channels(*frame, channels_of(*encoder_));
  frame->format = encoder_->sample_fmt;
  frame->sample_rate = encoder_->sample_rate;
  frame->nb_samples = samples;
  if (samples > 0 && av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

void AacEncoder::store(const AVFrame& frame) {
  if (frame.nb_samples > 0 &&
      av_audio_fifo_write(stored_.get(), reinterpret_cast<void**>(frame.extended_data), frame.nb_samples) <
          0) {
    throw std::bad_alloc();
  }
}

bool AacEncoder::add(const AVPacket& packet, double seconds, const Sink& sink) {
  const std::int64_t due = std::llround(seconds * encoder_->sample_rate);
  if (next_sample_ == AV_NOPTS_VALUE) next_sample_ = due;
  // Silence fills a gap, so that what follows stays with its pictures.
  const int block = encoder_->frame_size;
  while (due - next_sample_ - av_audio_fifo_size(stored_.get()) > 2 * block) {
    const auto silence = make_frame(block);
    av_samples_set_silence(silence->extended_data, 0, block, channels_of(*encoder_), encoder_->sample_fmt);
    store(*silence);
    encode_stored(block, sink);
  }
  if (avcodec_send_packet(decoder_.get(), &packet) < 0) return false;
  const auto decoded = own(av_frame_alloc());
  int code = 0;
  while ((code = avcodec_receive_frame(decoder_.get(), decoded.get())) == 0) {
    if (!has_channel_order(*decoded)) set_usual_channels(*decoded, channels_of(*decoded));
    const auto converted = make_frame(0);
    if (swr_convert_frame(resampler_.get(), converted.get(), decoded.get()) < 0) {
      swr_close(resampler_.get());  // The format has changed, and the next call takes up the new one.
      if (swr_convert_frame(resampler_.get(), converted.get(), decoded.get()) < 0) return false;
    }
    store(*converted);
    encode_stored(block, sink);
  }
  return code == AVERROR(EAGAIN);
}

void AacEncoder::encode_stored(int least, const Sink& sink) {
  while (av_audio_fifo_size(stored_.get()) >= least) {
    const auto frame = make_frame(std::min(av_audio_fifo_size(stored_.get()), encoder_->frame_size));
    av_audio_fifo_read(stored_.get(), reinterpret_cast<void**>(frame->extended_data), frame->nb_samples);
    frame->pts = next_sample_;
    next_sample_ += frame->nb_samples;
    encode(frame.get(), sink);
  }
}

void AacEncoder::encode(const AVFrame* frame, const Sink& sink) {
  if (const int code = avcodec_send_frame(encoder_.get(), frame); code < 0)
    throw OutputError("cannot encode the sound as AAC: " + av_error_text(code));
  const auto packet = own(av_packet_alloc());
  while (avcodec_receive_packet(encoder_.get(), packet.get()) == 0) sink(*packet);
}

void AacEncoder::finish(const Sink& sink) {
  const auto rest = make_frame(0);
  if (swr_is_initialized(resampler_.get()) != 0 &&
      swr_convert_frame(resampler_.get(), rest.get(), nullptr) == 0)
    store(*rest);
  encode_stored(1, sink);
  encode(nullptr, sink);
}

}  // namespace lktrack::video
