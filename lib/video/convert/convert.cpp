#include "video/convert/convert.hpp"

extern "C" {
#include <libswscale/swscale.h>
}

#include <fmt/format.h>

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "core/errors.hpp"
#include "video/convert/contrast.hpp"
#include "video/convert/tone_map.hpp"
#include "video/convert/yuv420.hpp"

namespace lktrack::video {
namespace {

/// Whether luma is a plane of its own, of bytes or of native 16-bit words.
bool has_luma_plane(const AVFrame& frame) {
  const AVPixFmtDescriptor& pixels = describe_pixels(frame);
  constexpr auto others = AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM |
                          AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_FLOAT;
  const AVComponentDescriptor& luma = pixels.comp[0];
  return (pixels.flags & others) == 0 && luma.depth <= 16 && luma.step == (luma.depth + 7) / 8 &&
         frame.linesize[0] > 0;
}

cv::Mat plane_of(const AVFrame& frame, int plane, int type) {
  return {frame.height, frame.width, type, frame.data[plane],
          static_cast<std::size_t>(frame.linesize[plane])};
}

/// White in an image of this depth, over white in 8 bits.
double scale_of(int depth) {
  return depth == CV_16U ? 257 : 1;
}

void copy_luma(const AVFrame& frame, int depth, cv::Mat& gray) {
  const AVComponentDescriptor& luma = describe_pixels(frame).comp[0];
  const bool full = is_full_range(frame);
  const double unit = std::ldexp(1, luma.depth - 8);
  const double black = full ? 0 : 16 * unit, white = full ? 256 * unit - 1 : 235 * unit;
  const double gain = 255 * scale_of(depth) / (white - black);
  plane_of(frame, 0, luma.depth > 8 ? CV_16U : CV_8U)
      .convertTo(gray, depth, std::ldexp(gain, -luma.shift), -black * gain);
}

/// Floating-point pixels of any width, byte order and layout. The scaler would not take them for linear.
void encode_floats(const AVFrame& frame, cv::Mat& bgr) {
  const AVPixFmtDescriptor& pixels = describe_pixels(frame);
  const std::uint8_t* planes[] = {frame.data[0], frame.data[1], frame.data[2], frame.data[3]};
  cv::Mat stored(1, frame.width, pixels.comp[0].depth == 16 ? CV_16F : CV_32F);
  cv::Mat red_green_blue[3];
  bgr.create(frame.height, frame.width, CV_8UC3);
  for (int y = 0; y < frame.height; ++y) {
    for (int i = 0; i < 3; ++i) {
      av_read_image_line2(stored.data, planes, frame.linesize, &pixels, 0, y,
                          pixels.nb_components < 3 ? 0 : i, frame.width, 0,
                          static_cast<int>(stored.elemSize()));
      stored.convertTo(red_green_blue[i], CV_32F);
    }
    cv::Mat row = bgr.row(y);
    encode_linear(red_green_blue[2], red_green_blue[1], red_green_blue[0], row);
  }
}

/// Players take untagged HD video for BT.709, and the rest for BT.601.
const int* colour_matrix(const AVFrame& frame) {
  const bool untagged_hd = frame.colorspace == AVCOL_SPC_UNSPECIFIED && frame.height >= 720;
  return sws_getCoefficients(untagged_hd ? AVCOL_SPC_BT709 : frame.colorspace);
}

/// Replaces the rows of the later field by the mean of their neighbours.
void keep_first_field(cv::Mat& image, bool top_first) {
  for (int y = top_first ? 1 : 0; y < image.rows && image.rows > 1; y += 2) {
    cv::Mat row = image.row(y);
    cv::addWeighted(image.row(y > 0 ? y - 1 : 1), 0.5, image.row(y + 1 < image.rows ? y + 1 : y - 1), 0.5, 0,
                    row);
  }
}

void turn_upright(const cv::Mat& stored, const Orientation& orientation, cv::Mat& upright) {
  // After an optional transposition, every orientation is a flip about x, y, both or neither.
  const int turn = orientation.rotation;
  const bool swap = orientation.swaps_axes();
  const bool flip_x = swap ? turn == 90 : (turn == 180) != orientation.mirrored;
  const bool flip_y = swap ? (turn == 270) != orientation.mirrored : turn == 180;
  if (swap) cv::transpose(stored, upright);
  if (flip_x || flip_y) cv::flip(swap ? upright : stored, upright, flip_x && flip_y ? -1 : flip_x ? 1 : 0);
}

}  // namespace

struct Converter::Buffers {
  SwsContext* scaler = nullptr;
  AvPointer<AVFrame> packed;
  cv::Mat colour, deep_gray, stored, upright;

  /// The frame as interleaved blue, green and red of 8 or 16 bits.
  cv::Mat packed_bgr(const AVFrame& frame, bool deep) {
    if (frame.format == AV_PIX_FMT_BGR24 && !deep && frame.linesize[0] > 0)
      return plane_of(frame, 0, CV_8UC3);
    const AVPixelFormat format = deep ? AV_PIX_FMT_BGR48 : AV_PIX_FMT_BGR24;
    if (!packed || packed->format != format || packed->width != frame.width ||
        packed->height != frame.height) {
      packed = own(av_frame_alloc());
      packed->format = format;
      packed->width = frame.width;
      packed->height = frame.height;
      if (av_frame_get_buffer(packed.get(), 64) < 0) throw std::bad_alloc();
    }
    scaler = sws_getCachedContext(scaler, frame.width, frame.height, static_cast<AVPixelFormat>(frame.format),
                                  frame.width, frame.height, format,
                                  SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP,
                                  nullptr, nullptr, nullptr);
    if (scaler == nullptr) {
      throw InputError(fmt::format("cannot convert {}x{} frames of {} pixels", frame.width, frame.height,
                                   describe_pixels(frame).name));
    }
    const int* matrix = colour_matrix(frame);
    sws_setColorspaceDetails(scaler, matrix, is_full_range(frame) ? 1 : 0, matrix, 1, 0, 1 << 16, 1 << 16);
    sws_scale(scaler, frame.data, frame.linesize, 0, frame.height, packed->data, packed->linesize);
    return plane_of(*packed, 0, deep ? CV_16UC3 : CV_8UC3);
  }

  void stored_bgr(const AVFrame& frame, cv::Mat& bgr) {
    const AVPixFmtDescriptor& pixels = describe_pixels(frame);
    if ((pixels.flags & AV_PIX_FMT_FLAG_FLOAT) != 0) {
      encode_floats(frame, bgr);
    } else if (is_hdr(frame)) {
      tone_map(packed_bgr(frame, true), frame.color_trc == AVCOL_TRC_SMPTE2084 ? HdrCurve::pq : HdrCurve::hlg,
               bgr);
    } else if (frame.format == AV_PIX_FMT_YUV420P || frame.format == AV_PIX_FMT_YUVJ420P) {
      yuv420_to_bgr(frame, colour_matrix(frame), is_full_range(frame), bgr);
    } else {
      const bool deep = pixels.comp[0].depth > 8;
      packed_bgr(frame, deep).convertTo(bgr, CV_8U, deep ? 1.0 / 257 : 1);
    }
  }

  void stored_gray(const AVFrame& frame, int depth, cv::Mat& gray) {
    const AVPixFmtDescriptor& pixels = describe_pixels(frame);
    if (has_luma_plane(frame)) {
      copy_luma(frame, depth, gray);
    } else if ((pixels.flags & AV_PIX_FMT_FLAG_FLOAT) != 0) {
      stored_bgr(frame, colour);
      cv::cvtColor(colour, gray, cv::COLOR_BGR2GRAY);
    } else if (pixels.comp[0].depth > 8) {
      cv::cvtColor(packed_bgr(frame, true), deep_gray, cv::COLOR_BGR2GRAY);
      deep_gray.convertTo(gray, depth, scale_of(depth) / 257);
    } else {
      cv::cvtColor(packed_bgr(frame, false), gray, cv::COLOR_BGR2GRAY);
    }
  }

  /// Fills `result`, in one pass if the picture is already upright and of its size.
  void convert(const Picture& picture, const FrameLayout& layout, cv::Mat result) {
    const AVFrame& frame = *picture.frame;
    const Orientation orientation =
        layout.own_orientations ? own_orientation(picture).value_or(Orientation{}) : layout.orientation;
    const bool turned = orientation != Orientation{};
    const bool scaled = result.size() != (orientation.swaps_axes() ? cv::Size(frame.height, frame.width)
                                                                   : cv::Size(frame.width, frame.height));
    cv::Mat& first = turned || scaled ? stored : result;
    if (result.channels() == 1) {
      stored_gray(frame, result.depth(), first);
    } else {
      stored_bgr(frame, first);
    }
    if (is_interlaced(frame)) keep_first_field(first, top_field_first(frame));
    if (turned) turn_upright(stored, orientation, scaled ? upright : result);
    if (!scaled) return;
    const cv::Mat& unscaled = turned ? upright : stored;
    cv::resize(unscaled, result, result.size(), 0, 0,
               unscaled.total() > result.total() ? cv::INTER_AREA : cv::INTER_LINEAR);
  }
};

std::optional<Orientation> own_orientation(const Picture& picture) {
  const AVFrameSideData* matrix = av_frame_get_side_data(picture.frame.get(), AV_FRAME_DATA_DISPLAYMATRIX);
  if (picture.stamp.orientation || matrix == nullptr) return picture.stamp.orientation;
  return orientation_from_matrix(matrix->data);
}

bool is_hdr(const AVFrame& frame) {
  return frame.color_trc == AVCOL_TRC_SMPTE2084 || frame.color_trc == AVCOL_TRC_ARIB_STD_B67;
}

bool is_interlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
  return frame.interlaced_frame != 0;
#endif
}

bool top_field_first(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_TOP_FIELD_FIRST
  return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
  return frame.top_field_first != 0;
#endif
}

bool is_full_range(const AVFrame& frame) {
  const AVPixFmtDescriptor& pixels = describe_pixels(frame);
  if ((pixels.flags & AV_PIX_FMT_FLAG_RGB) != 0 || std::string_view(pixels.name).starts_with("yuvj"))
    return true;
  return frame.color_range == AVCOL_RANGE_JPEG ||
         (frame.color_range != AVCOL_RANGE_MPEG && pixels.nb_components < 3);
}

bool uses_only_low_bits(const AVFrame& frame) {
  if (frame.format != AV_PIX_FMT_GRAY16BE && frame.format != AV_PIX_FMT_GRAY16LE) return false;
  cv::Mat high_bytes;
  cv::extractChannel(plane_of(frame, 0, CV_8UC2), high_bytes, frame.format == AV_PIX_FMT_GRAY16BE ? 0 : 1);
  const double brightest = cv::norm(high_bytes, cv::NORM_INF);
  return brightest > 0 && brightest < 16;
}

Converter::Converter(const FrameLayout& layout) : layout_(layout), buffers_(std::make_unique<Buffers>()) {}

Converter::~Converter() {
  sws_freeContext(buffers_->scaler);
}

void Converter::to_gray(const Picture& picture, const GrayImage& gray) {
  buffers_->convert(picture, layout_, {layout_.height, layout_.width, CV_8UC1, gray.pixels.get()});
}

std::shared_ptr<const Luma> Converter::to_deep(const Picture& picture, const GrayImage& gray) {
  const AVPixFmtDescriptor& pixels = describe_pixels(*picture.frame);
  const int bits = pixels.comp[0].depth;
  if (bits <= 8 || (pixels.flags & AV_PIX_FMT_FLAG_FLOAT) != 0 || !looks_dim(gray)) return {};
  Luma deep{cv::Mat(layout_.height, layout_.width, CV_16UC1), std::ldexp(1, 8 - bits)};
  buffers_->convert(picture, layout_, deep.values);
  return std::make_shared<const Luma>(std::move(deep));
}

void Converter::to_bgr(const Picture& picture, std::uint8_t* bgr) {
  buffers_->convert(picture, layout_, {layout_.height, layout_.width, CV_8UC3, bgr});
}

}  // namespace lktrack::video
