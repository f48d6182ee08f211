#include "video/encode/video_encoder.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lktrack::video {
namespace {

const AVCodec* encoder_of(VideoCodec codec) {
  return avcodec_find_encoder_by_name(codec == VideoCodec::h264 ? "libx264" : "libvpx-vp9");
}

/// Few browsers play H.264 of more than 8 bits.
const AVCodec* choose_encoder(VideoCodec wanted, int bits) {
  if (wanted != VideoCodec::automatic) return encoder_of(wanted);
  const AVCodec *x264 = encoder_of(VideoCodec::h264), *vpx = encoder_of(VideoCodec::vp9);
  if (vpx != nullptr && (bits > 8 || x264 == nullptr)) return vpx;
  return x264 != nullptr ? x264 : avcodec_find_encoder(AV_CODEC_ID_MPEG4);
}

void set_up_vp9(AVCodecContext& encoder, const Encoding& encoding) {
  av_opt_set(encoder.priv_data, "deadline", "realtime", 0);
  av_opt_set_int(encoder.priv_data, "cpu-used", 6, 0);
  av_opt_set_int(encoder.priv_data, "lag-in-frames", 0, 0);
  av_opt_set_int(encoder.priv_data, "row-mt", 1, 0);
  const int level = encoding.crf * 4 / 3;  // libvpx's scale runs to 63, and x264's to 51.
  if (encoding.most_bits_a_second == 0) {
    encoder.bit_rate = 0;
    av_opt_set_int(encoder.priv_data, "crf", level, 0);
  } else {
    // libvpx minds its buffer only at a constant rate. It adds no padding, so a bound on quality saves bits.
    encoder.bit_rate = encoder.rc_min_rate = encoder.rc_max_rate;
    encoder.qmin = level;
    encoder.qmax = 63;
  }
}

}  // namespace

bool has_encoder(VideoCodec codec) {
  return codec == VideoCodec::automatic || encoder_of(codec) != nullptr;
}

AvPointer<AVCodecContext> open_video_encoder(const PlanarFormat& format, const Encoding& encoding,
                                             const std::filesystem::path& path) {
  const AVCodec* codec = choose_encoder(encoding.codec, format.bits);
  check_written(codec == nullptr ? AVERROR_ENCODER_NOT_FOUND : 0, path);
  auto encoder = own(avcodec_alloc_context3(codec));
  encoder->pix_fmt = format.pixels();
  encoder->width = format.width;
  encoder->height = format.height;
  // The clocks of all common frame rates and containers divide the first. MPEG-4 allows at most 65535.
  encoder->time_base = {1, codec->id != AV_CODEC_ID_MPEG4 ? 360000 : 60000};
  encoder->framerate = av_d2q(format.fps, 60000);
  encoder->sample_aspect_ratio = av_d2q(format.pixel_aspect, 255);
  encoder->color_range = format.range;
  encoder->colorspace = format.matrix;
  encoder->color_primaries = format.primaries;
  encoder->color_trc = format.transfer;
  encoder->chroma_sample_location = format.chroma_location;
  // Fixed, since the bytes depend on it. Under a cap, x264's threads would make them depend on timing too.
  encoder->thread_count = encoding.most_bits_a_second > 0 ? 1 : 4;
  encoder->max_b_frames = 0;
  encoder->flags |= AV_CODEC_FLAG_BITEXACT | AV_CODEC_FLAG_GLOBAL_HEADER;
  encoder->rc_max_rate = encoding.most_bits_a_second;
  encoder->rc_buffer_size = 2 * encoding.most_bits_a_second;
  // A capped video is one to scrub through, so it has a key frame every two seconds.
  encoder->gop_size = encoding.most_bits_a_second > 0
                          ? static_cast<int>(std::clamp(std::round(2 * format.fps), 1., 250.))
                          : 250;
  if (codec->id == AV_CODEC_ID_H264) {
    av_opt_set(encoder->priv_data, "preset", "veryfast", 0);
    av_opt_set_double(encoder->priv_data, "crf", encoding.crf, 0);
  } else if (codec->id == AV_CODEC_ID_VP9) {
    set_up_vp9(*encoder, encoding);
  } else {
    encoder->gop_size = 12;
    encoder->qmin = encoder->qmax = 3;
  }
  if (const int code = avcodec_open2(encoder.get(), nullptr, nullptr); code < 0) {
    throw OutputError(fmt::format("cannot write {}: {} does not encode {}x{} pictures of {} bits ({})",
                                  path.string(), codec->name, format.width, format.height, format.bits,
                                  av_error_text(code)));
  }
  return encoder;
}

}  // namespace lktrack::video
