#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

#include "core/frame.hpp"
#include "planar/homography.hpp"

namespace lktrack::planar {

/// A grid of samples in a picture: its middle, and the steps along its rows and columns as columns of `axes`.
struct Grid {
  Point centre;
  cv::Matx22d axes;
};

/// One gray frame with its pyramid and its mask. Copies share the pixels.
class View {
 public:
  View(const cv::Mat& gray, GrayImage mask);

  cv::Size size() const { return levels_[0].size(); }
  const GrayImage& mask() const { return mask_; }

  /// Pixel p of a level lies at 2^level · p in the frame.
  const cv::Mat& level(int index) const { return levels_[index]; }

  /// The level whose pixels are nearest to being `spacing` apart.
  int level_for(double spacing) const;

  /// The first level whose longer side is at most `side`, or else the last.
  int level_within(int side) const;

  /// Whether a pixel is in the picture and not masked.
  bool shows(const Point& pixel) const;

  /// The same for the square that reaches `radius` samples from the grid's middle.
  bool shows(const Grid& grid, double radius) const;

  /// Fills rows of bilinear samples from a level. The picture's border repeats.
  void sample(const Grid& grid, int level, cv::Size count, std::span<float> samples) const;

 private:
  std::vector<cv::Mat> levels_;
  GrayImage mask_;
};

}  // namespace lktrack::planar
