#pragma once

// What the exports that encode with FFmpeg share.

#include <filesystem>

#include "core/errors.hpp"
#include "video/av.hpp"

namespace lktrack::exports::encoding {

inline void check(int code, const std::filesystem::path& path) {
  if (code < 0) throw OutputError("cannot write " + path.string() + ": " + video::av_error_text(code));
}

/// An encoder that is yet to be opened.
inline video::AvPointer<AVCodecContext> make_encoder(const AVCodec* codec, AVPixelFormat format, int width,
                                                     int height, const std::filesystem::path& path) {
  check(codec == nullptr ? AVERROR_ENCODER_NOT_FOUND : 0, path);
  auto encoder = video::own(avcodec_alloc_context3(codec));
  encoder->pix_fmt = format;
  encoder->width = width;
  encoder->height = height;
  encoder->time_base = {1, 60000};  // MPEG-4 allows no finer tick than 1/65535.
  encoder->flags |= AV_CODEC_FLAG_BITEXACT;
  return encoder;
}

inline video::AvPointer<AVFrame> make_frame(const AVCodecContext& encoder) {
  auto frame = video::own(av_frame_alloc());
  frame->format = encoder.pix_fmt;
  frame->width = encoder.width;
  frame->height = encoder.height;
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

}  // namespace lktrack::exports::encoding
