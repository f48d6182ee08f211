#pragma once

// How much of the range of gray a picture uses, and whether it shows anything.

#include <opencv2/core/mat.hpp>

#include "core/frame.hpp"

namespace lktrack::video {

/// A picture whose values span fewer gray levels than this is dim.
inline constexpr double dim_span = 48;

/// The gray levels between which a picture lies, leaving out black borders, hot pixels and small lights.
struct Levels {
  double low = 0;
  double high = 0;

  double span() const { return high - low; }
  double middle() const { return (low + high) / 2; }
};

/// Luma before it is rounded to 8 bits.
struct Luma {
  cv::Mat values;   ///< Of 8 or 16 bits, with white at the largest value.
  double step = 1;  ///< Between two of the source's values, in gray levels.

  double levels_per_value() const { return values.depth() == CV_8U ? 1 : 1.0 / 257; }
};

/// Shares the image's pixels.
Luma luma_of(const GrayImage& image);

/// Judged from a few hundred pixels, so it is cheap enough for every frame.
bool looks_dim(const GrayImage& image);

/// Whether an image that looks dim is really a well exposed subject on a plain ground, which a stretch would
/// clip. It reads a few thousand pixels.
bool shows_subject(const GrayImage& image, const Luma& luma);

struct Contrast {
  Levels levels;
  bool blank = true;  ///< Within these levels there is only noise, or a smooth gradient.
};

/// Reads every pixel.
Contrast measure_contrast(const Luma& luma);

}  // namespace lktrack::video
