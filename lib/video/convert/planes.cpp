#include "video/convert/planes.hpp"

extern "C" {
#include <libswscale/swscale.h>
}

#include <fmt/format.h>

#include <array>

#include "core/errors.hpp"

namespace lktrack::video {
namespace {

std::vector<std::uint8_t> side_data_of(const AVFrame& frame, AVFrameSideDataType type) {
  const AVFrameSideData* data = av_frame_get_side_data(&frame, type);
  return data != nullptr ? std::vector(data->data, data->data + data->size) : std::vector<std::uint8_t>();
}

bool holds_rgb(const AVFrame& frame) {
  return (describe_pixels(frame).flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
}

}  // namespace

AvPointer<AVFrame> PlanarFormat::make_frame() const {
  auto frame = own(av_frame_alloc());
  frame->format = pixels();
  frame->width = width;
  frame->height = height;
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

PlaneConverter::PlaneConverter(const Picture& first, const FrameLayout& layout, double upright_aspect,
                               double fps)
    : layout_(layout),
      display_(layout),
      source_bits_(describe_pixels(*first.frame).comp[0].depth),
      scaler_(nullptr, sws_freeContext) {
  const AVFrame& frame = *first.frame;
  const bool is_for_display = needs_display_form(first);
  if (!is_for_display && !layout.own_orientations) format_.orientation = layout.orientation;
  const bool swap = format_.orientation.swaps_axes();
  format_.width = swap ? layout.height : layout.width;
  format_.height = swap ? layout.width : layout.height;
  format_.pixel_aspect = swap ? 1 / upright_aspect : upright_aspect;
  format_.fps = fps;
  if (is_for_display || holds_rgb(frame)) {
    format_.range = AVCOL_RANGE_MPEG;
    format_.matrix = frame.color_primaries == AVCOL_PRI_BT2020 ? AVCOL_SPC_BT2020_NCL : AVCOL_SPC_BT709;
  } else {
    format_.range = is_full_range(frame) ? AVCOL_RANGE_JPEG : frame.color_range;
    if (frame.colorspace != AVCOL_SPC_RGB) format_.matrix = frame.colorspace;
    format_.chroma_location = frame.chroma_location;
  }
  if (is_for_display) return;
  format_.bits = source_bits_ <= 8 ? 8 : source_bits_ <= 10 ? 10 : 12;
  if (frame.color_primaries != AVCOL_PRI_RESERVED0) format_.primaries = frame.color_primaries;
  if (frame.color_trc != AVCOL_TRC_RESERVED0) format_.transfer = frame.color_trc;
  format_.mastering_display = side_data_of(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
  format_.light_level = side_data_of(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
}

bool PlaneConverter::needs_display_form(const Picture& picture) const {
  return (describe_pixels(*picture.frame).flags & AV_PIX_FMT_FLAG_FLOAT) != 0 ||
         (layout_.own_orientations && own_orientation(picture).value_or(Orientation{}) != Orientation{});
}

AvPointer<AVFrame> PlaneConverter::convert(Picture picture) {
  if (needs_display_form(picture)) {
    // With a spare row, since swscale reads a little past the end.
    std::vector<std::uint8_t> bgr(std::size_t{3} * layout_.width * (layout_.height + 1));
    display_.to_bgr(picture, bgr.data());
    const auto view = own(av_frame_alloc());
    view->format = AV_PIX_FMT_BGR24;
    view->width = layout_.width;
    view->height = layout_.height;
    view->data[0] = bgr.data();
    view->linesize[0] = 3 * layout_.width;
    return scale(*view);
  }
  const AVFrame& frame = *picture.frame;
  const bool has_layout =
      frame.format == format_.pixels() || (frame.format == AV_PIX_FMT_YUVJ420P && format_.bits == 8);
  const bool fits = has_layout && frame.width == format_.width && frame.height == format_.height &&
                    frame.linesize[0] > 0 && !is_interlaced(frame) &&
                    is_full_range(frame) == (format_.range == AVCOL_RANGE_JPEG);
  return fits ? std::move(picture.frame) : scale(frame);
}

AvPointer<AVFrame> PlaneConverter::scale(const AVFrame& frame) {
  std::array<const std::uint8_t*, 4> planes = {frame.data[0], frame.data[1], frame.data[2], frame.data[3]};
  std::array<int, 4> strides = {frame.linesize[0], frame.linesize[1], frame.linesize[2], frame.linesize[3]};
  int rows = frame.height;
  if (is_interlaced(frame) && rows >= 4) {  // Only the field that was tracked is used.
    rows = rows / 4 * 2;
    for (int i = 0; i < av_pix_fmt_count_planes(static_cast<AVPixelFormat>(frame.format)); ++i) {
      if (!top_field_first(frame)) planes[i] += strides[i];
      strides[i] *= 2;
    }
  }
  scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, rows,
                                     static_cast<AVPixelFormat>(frame.format), format_.width, format_.height,
                                     format_.pixels(), SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP,
                                     nullptr, nullptr, nullptr));
  if (!scaler_) {
    throw InputError(fmt::format("cannot convert {}x{} frames of {} pixels", frame.width, frame.height,
                                 describe_pixels(frame).name));
  }
  const int* matrix = sws_getCoefficients(format_.matrix);
  sws_setColorspaceDetails(scaler_.get(), matrix, is_full_range(frame) ? 1 : 0, matrix,
                           format_.range == AVCOL_RANGE_JPEG ? 1 : 0, 0, 1 << 16, 1 << 16);
  AvPointer<AVFrame> result = format_.make_frame();
  sws_scale(scaler_.get(), planes.data(), strides.data(), 0, rows, result->data, result->linesize);
  return result;
}

}  // namespace lktrack::video
