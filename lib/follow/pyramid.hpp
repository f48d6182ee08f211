#pragma once

#include <array>
#include <vector>

#include "core/frame.hpp"
#include "follow/pose.hpp"

namespace lktrack::follow {

/// Brightness, red against green, and blue against yellow.
inline constexpr int channel_count = 3;

/// Where Pyramid::sample writes, row by row.
struct SampleGrid {
  int columns = 0;  ///< A multiple of four.
  int rows = 0;
  std::array<float*, channel_count> channels{};
  float* inside = nullptr;  ///< 1 for a sample in the picture, and 0 for one that repeats its edge.
};

/// A colour frame at the working size and its halves. Copies share the pixels.
class Pyramid {
 public:
  Pyramid() = default;
  /// Copies or reduces `bgr`. Pixel x of level 0 is pixel x · 2^halvings of the frame.
  Pyramid(const cv::Mat& bgr, int halvings);

  int width() const { return levels_[0].cols; }
  int height() const { return levels_[0].rows; }
  bool contains(const Vec2& at, float margin = 0) const;
  GrayImage gray(const ImageAllocator& allocate) const;

  /// Interpolates at origin + step · (column, row), in the level whose pixels are about one step apart.
  void sample(const Vec2& origin, const Mat2& step, const SampleGrid& grid) const;

 private:
  std::vector<cv::Mat> levels_;
};

}  // namespace lktrack::follow
