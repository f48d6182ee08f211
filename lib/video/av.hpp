#pragma once

// Owning handles for FFmpeg's objects.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavcodec/bsf.h>
#include <libavutil/pixdesc.h>
}

#include <memory>
#include <new>
#include <string>

namespace lktrack::video {

struct AvDeleter {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* context) const { avcodec_free_context(&context); }
  void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
  void operator()(AVBSFContext* filter) const { av_bsf_free(&filter); }
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
  void operator()(AVBufferPool* pool) const { av_buffer_pool_uninit(&pool); }
};

template <class T>
using AvPointer = std::unique_ptr<T, AvDeleter>;

/// Takes over the result of one of FFmpeg's allocators.
template <class T>
AvPointer<T> own(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return AvPointer<T>(allocated);
}

inline const AVPixFmtDescriptor& describe_pixels(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

inline std::string av_error_text(int code) {
  char text[AV_ERROR_MAX_STRING_SIZE]{};
  av_strerror(code, text, sizeof text);
  return text;
}

}  // namespace lktrack::video
