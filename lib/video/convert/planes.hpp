#pragma once

// Pictures as 4:2:0 planes, for a job that encodes them again and must not lose their depth or colour.

#include "video/convert/convert.hpp"

struct SwsContext;

namespace lktrack::video {

/// What an encoder must know of its pictures. Sizes and the aspect are those of the stored picture.
struct PlanarFormat {
  int width = 0;
  int height = 0;
  int bits = 8;  ///< 8, 10 or 12. Deeper samples than 8 are the low bits of 16-bit words.
  Orientation orientation{};
  double pixel_aspect = 1;
  double fps = 30;
  AVColorRange range = AVCOL_RANGE_UNSPECIFIED;
  AVColorSpace matrix = AVCOL_SPC_UNSPECIFIED;
  AVColorPrimaries primaries = AVCOL_PRI_UNSPECIFIED;
  AVColorTransferCharacteristic transfer = AVCOL_TRC_UNSPECIFIED;
  AVChromaLocation chroma_location = AVCHROMA_LOC_UNSPECIFIED;
  std::vector<std::uint8_t> mastering_display{}, light_level{};  ///< FFmpeg's structs for HDR, or empty.

  AVPixelFormat pixels() const {
    return bits == 8 ? AV_PIX_FMT_YUV420P : bits == 10 ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P12;
  }
  /// A frame whose samples are yet to be written.
  AvPointer<AVFrame> make_frame() const;
};

struct PlanarFrame {
  std::int64_t index = 0;
  double time = 0;
  double clock = 0;                      ///< On the container's clock, which its sound shares.
  const PlanarFormat* format = nullptr;  ///< The same for a whole clip. It lasts as long as the Source.
  AvPointer<AVFrame> planes;
};

/// Brings every picture of a clip to the format that is nearest to its first. Most are in it already.
class PlaneConverter {
 public:
  PlaneConverter(const Picture& first, const FrameLayout& layout, double upright_aspect, double fps);

  const PlanarFormat& format() const { return format_; }
  /// The depth of the first picture, which may be more than the format holds.
  int source_bits() const { return source_bits_; }
  AvPointer<AVFrame> convert(Picture picture);

 private:
  /// Linear light, and images that each have an orientation, take the way of the pictures for display.
  bool needs_display_form(const Picture& picture) const;
  AvPointer<AVFrame> scale(const AVFrame& frame);

  FrameLayout layout_;
  Converter display_;
  int source_bits_;
  PlanarFormat format_;
  std::unique_ptr<SwsContext, void (*)(SwsContext*)> scaler_;
};

}  // namespace lktrack::video
