#include "planar/view.hpp"

#include <opencv2/imgproc.hpp>

namespace lktrack::planar {
namespace {

template <bool Clamps>
void sample_rows(const cv::Mat& image, const Point& first, const cv::Matx22d& axes, cv::Size count,
                 float* out) {
  // Fixed point with 16 bits of fraction, which needs no conversions in the loop.
  const auto fixed = [](double value) { return static_cast<std::int64_t>(value * 65536); };
  const std::int64_t step_x = fixed(axes(0, 0)), step_y = fixed(axes(1, 0));
  const std::int64_t last_x = fixed(image.cols - 1) - 1, last_y = fixed(image.rows - 1) - 1;
  const auto stride = static_cast<std::int64_t>(image.step[0]);
  const std::uint8_t* const pixels = image.data;
  for (int row = 0; row < count.height; ++row) {
    std::int64_t next_x = fixed(first[0] + row * axes(0, 1)), next_y = fixed(first[1] + row * axes(1, 1));
    for (int column = 0; column < count.width; ++column, next_x += step_x, next_y += step_y) {
      const std::int64_t x = Clamps ? std::clamp<std::int64_t>(next_x, 0, last_x) : next_x;
      const std::int64_t y = Clamps ? std::clamp<std::int64_t>(next_y, 0, last_y) : next_y;
      const std::uint8_t* const p = pixels + (y >> 16) * stride + (x >> 16);
      const int right = static_cast<int>(x >> 8) & 255, down = static_cast<int>(y >> 8) & 255;
      const int top = p[0] * 256 + (p[1] - p[0]) * right;
      const int bottom = p[stride] * 256 + (p[stride + 1] - p[stride]) * right;
      *out++ = static_cast<float>(top * 256 + (bottom - top) * down) * (1.0F / 65536);
    }
  }
}

}  // namespace

View::View(const cv::Mat& gray, GrayImage mask) : levels_{gray}, mask_(std::move(mask)) {
  while (std::min(levels_.back().cols, levels_.back().rows) >= 24) {
    cv::Mat half;
    cv::pyrDown(levels_.back(), half);
    levels_.push_back(half);
  }
}

int View::level_for(double spacing) const {
  return std::min(std::ilogb(std::max(spacing * 1.5, 1.0)), static_cast<int>(levels_.size()) - 1);
}

int View::level_within(int side) const {
  int index = 0;
  while (index + 1 < std::ssize(levels_) && std::max(levels_[index].cols, levels_[index].rows) > side)
    ++index;
  return index;
}

bool View::shows(const Point& pixel) const {
  if (!(pixel[0] >= 0 && pixel[1] >= 0 && pixel[0] <= size().width - 1 && pixel[1] <= size().height - 1))
    return false;
  return mask_.empty() || mask_.row(cvRound(pixel[1]))[cvRound(pixel[0])] != 0;
}

bool View::shows(const Grid& grid, double radius) const {
  const int steps = mask_.empty() ? 1 : 5;  // The picture is convex, so without a mask the corners decide.
  for (int row = 0; row <= steps; ++row)
    for (int column = 0; column <= steps; ++column)
      if (!shows(grid.centre + grid.axes * Point{2.0 * column / steps - 1, 2.0 * row / steps - 1} * radius))
        return false;
  return true;
}

void View::sample(const Grid& grid, int level, cv::Size count, std::span<float> samples) const {
  const cv::Mat& image = levels_[level];
  const double scale = 1.0 / (1 << level);
  const Point half = Point(count.width - 1, count.height - 1) / 2;
  const cv::Matx22d axes = grid.axes * scale;
  const Point centre = grid.centre * scale, first = centre - axes * half;
  const double reach_x = half[0] * std::abs(axes(0, 0)) + half[1] * std::abs(axes(0, 1)) + 0.01;
  const double reach_y = half[0] * std::abs(axes(1, 0)) + half[1] * std::abs(axes(1, 1)) + 0.01;
  if (centre[0] > reach_x && centre[1] > reach_y && centre[0] + reach_x < image.cols - 1 &&
      centre[1] + reach_y < image.rows - 1)
    sample_rows<false>(image, first, axes, count, samples.data());
  else
    sample_rows<true>(image, first, axes, count, samples.data());
}

}  // namespace lktrack::planar
