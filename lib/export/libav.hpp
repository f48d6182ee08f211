#pragma once

// Ownership and errors for the parts of FFmpeg that exports encode with.

extern "C" {
#include <libavcodec/avcodec.h>
}

#include <filesystem>
#include <memory>
#include <string>

#include "core/errors.hpp"

namespace lktrack::encoding {

struct Free {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
};

template <class Object>
using Owned = std::unique_ptr<Object, Free>;

inline void check(int code, const std::filesystem::path& path) {
  if (code >= 0) return;
  char reason[AV_ERROR_MAX_STRING_SIZE] = {};
  av_strerror(code, reason, sizeof reason);
  throw OutputError("cannot write " + path.string() + ": " + reason);
}

/// An encoder that is yet to be opened.
inline Owned<AVCodecContext> make_encoder(const AVCodec* codec, AVPixelFormat format, int width, int height,
                                          const std::filesystem::path& path) {
  check(codec == nullptr ? AVERROR_ENCODER_NOT_FOUND : 0, path);
  Owned<AVCodecContext> encoder(avcodec_alloc_context3(codec));
  if (!encoder) throw std::bad_alloc();
  encoder->pix_fmt = format;
  encoder->width = width;
  encoder->height = height;
  encoder->time_base = {1, 60000};  // MPEG-4 allows no finer tick than 1/65535.
  encoder->flags |= AV_CODEC_FLAG_BITEXACT;
  return encoder;
}

inline Owned<AVFrame> make_frame(const AVCodecContext& encoder) {
  Owned<AVFrame> frame(av_frame_alloc());
  if (!frame) throw std::bad_alloc();
  frame->format = encoder.pix_fmt;
  frame->width = encoder.width;
  frame->height = encoder.height;
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

}  // namespace lktrack::encoding
