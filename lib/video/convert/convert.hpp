#pragma once

#include <memory>

#include "video/packet.hpp"

namespace lktrack::video {

/// What every frame of a clip is turned and scaled to.
struct FrameLayout {
  int width = 0;  ///< Upright.
  int height = 0;
  Orientation orientation;
  bool own_orientations = false;  ///< Image files each have theirs.
};

/// The orientation that a picture itself carries, if any.
std::optional<Orientation> own_orientation(const Picture& picture);

bool is_hdr(const AVFrame& frame);
bool is_interlaced(const AVFrame& frame);
bool top_field_first(const AVFrame& frame);
bool is_full_range(const AVFrame& frame);
/// Whether a 16-bit gray picture has only values that 12 bits could hold, as machine-vision cameras save
/// them.
bool uses_only_low_bits(const AVFrame& frame);

/// Turns decoded pictures into upright 8-bit images of the layout's size. Of an interlaced picture only
/// the earlier field is used, since the other shows a different moment.
class Converter {
 public:
  explicit Converter(const FrameLayout& layout);
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter();

  /// Luma, with black at 0 and white at 255. HDR keeps its own curve, which is already perceptual.
  void to_gray(const Picture& picture, const GrayImage& gray);
  /// The same in 16 bits, if `gray` is dim and has lost some of the picture's precision. Otherwise null.
  std::shared_ptr<const Luma> to_deep(const Picture& picture, const GrayImage& gray);
  void to_bgr(const Picture& picture, std::uint8_t* bgr);

 private:
  struct Buffers;
  FrameLayout layout_;
  std::unique_ptr<Buffers> buffers_;
};

}  // namespace lktrack::video
