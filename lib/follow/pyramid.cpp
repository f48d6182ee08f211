#include "follow/pyramid.hpp"

#include <algorithm>
#include <bit>
#include <opencv2/imgproc.hpp>

#include "follow/lanes.hpp"

namespace lktrack::follow {
namespace {

constexpr int max_levels = 6;
constexpr int min_level_side = 8;

/// With spare rows, because interpolation reads whole words of the next column and the next row.
cv::Mat padded_image(int width, int height) {
  cv::Mat image(height + 3, width, CV_8UC3);
  image.rowRange(height, height + 3).setTo(0);
  return image.rowRange(0, height);
}

cv::Mat halved(const cv::Mat& image) {
  cv::Mat half = padded_image((image.cols + 1) / 2, (image.rows + 1) / 2);
  cv::pyrDown(image, half, half.size());
  return half;
}

using PixelPairs = std::uint64_t __attribute__((vector_size(16)));

std::uint64_t pair_at(const std::uint8_t* bytes) {
  std::uint64_t pair = 0;
  std::memcpy(&pair, bytes, sizeof pair);
  return pair;
}

/// The pixels at four offsets, and those to their right. Each is in the low three bytes of a lane.
struct Neighbours {
  IntLanes left, right;
};

inline Neighbours gather(const std::uint8_t* pixels, IntLanes offsets) {
  const PixelPairs even{pair_at(pixels + offsets[0]), pair_at(pixels + offsets[2])};
  const PixelPairs odd{pair_at(pixels + offsets[1]), pair_at(pixels + offsets[3])};
  constexpr std::uint64_t low = 0xFFFFFFFF;
  return {std::bit_cast<IntLanes>((even & low) | (odd << 32)),
          std::bit_cast<IntLanes>(((even >> 24) & low) | ((odd << 8) & ~low))};
}

Lanes byte_of(IntLanes words, int shift) {
  return __builtin_convertvector((words >> shift) & 255, Lanes);
}

}  // namespace

Pyramid::Pyramid(const cv::Mat& bgr, int halvings) {
  cv::Mat base = bgr;
  if (halvings == 0) {
    base = padded_image(bgr.cols, bgr.rows);
    bgr.copyTo(base);
  }
  for (int i = 0; i < halvings; ++i) base = halved(base);
  levels_.push_back(base);
  while (levels_.size() < max_levels &&
         std::min(levels_.back().cols, levels_.back().rows) >= 2 * min_level_side)
    levels_.push_back(halved(levels_.back()));
}

bool Pyramid::contains(const Vec2& at, float margin) const {
  const float edge = 0.5F + margin;
  return at[0] >= -edge && at[1] >= -edge && at[0] <= width() - 1 + edge && at[1] <= height() - 1 + edge;
}

GrayImage Pyramid::gray(const ImageAllocator& allocate) const {
  GrayImage image = allocate(width(), height());
  cv::Mat pixels(height(), width(), CV_8UC1, image.pixels.get());
  cv::cvtColor(levels_[0], pixels, cv::COLOR_BGR2GRAY);
  return image;
}

void Pyramid::sample(const Vec2& origin, const Mat2& step, const SampleGrid& grid) const {
  std::size_t level = 0;
  float shrink = 1;
  for (const float spacing = scale_of(step); spacing * shrink > 1.5F && level + 1 < levels_.size(); ++level)
    shrink /= 2;
  const cv::Mat& image = levels_[level];
  const std::uint8_t* pixels = image.data;
  const int stride = static_cast<int>(image.step[0]);
  const Vec2 start = origin * shrink;
  const Mat2 by = step * shrink;
  const Lanes zero{}, right = zero + static_cast<float>(image.cols - 1);
  const Lanes bottom = zero + static_cast<float>(image.rows - 1);

  for (int row = 0, i = 0; row < grid.rows; ++row) {
    const Vec2 first = start + Vec2(by(0, 1), by(1, 1)) * static_cast<float>(row);
    for (int column = 0; column < grid.columns; column += lane_count, i += lane_count) {
      const Lanes u = lane_index + static_cast<float>(column);
      const Lanes free_x = first[0] + by(0, 0) * u, free_y = first[1] + by(1, 0) * u;
      const Lanes x = smaller(larger(free_x, zero), right), y = smaller(larger(free_y, zero), bottom);
      store(grid.inside + i, ((x == free_x) & (y == free_y)) ? zero + 1 : zero);

      const IntLanes left = __builtin_convertvector(x, IntLanes), top = __builtin_convertvector(y, IntLanes);
      const Lanes fx = x - __builtin_convertvector(left, Lanes), fy = y - __builtin_convertvector(top, Lanes);
      const IntLanes offsets = top * stride + left * 3;
      const Neighbours above = gather(pixels, offsets), below = gather(pixels + stride, offsets);
      const Lanes wd = fx * fy, wc = fy - wd, wb = fx - wd, wa = 1 - fx - wc;
      const auto blend = [&](int shift) __attribute__((always_inline)) {
        return wa * byte_of(above.left, shift) + wb * byte_of(above.right, shift) +
               wc * byte_of(below.left, shift) + wd * byte_of(below.right, shift);
      };
      const Lanes blue = blend(0), green = blend(8), red = blend(16);
      store(grid.channels[0] + i, 0.114F * blue + 0.587F * green + 0.299F * red);
      store(grid.channels[1] + i, 0.7F * (red - green));
      store(grid.channels[2] + i, 0.5F * blue - 0.25F * (red + green));
    }
  }
}

}  // namespace lktrack::follow
