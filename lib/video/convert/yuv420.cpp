// All in 16-bit fixed point, which any CPU does eight pixels at a time, and with the same result.

#include "video/convert/yuv420.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "core/thread_pool.hpp"

namespace lktrack::video {
namespace {

/// Luma's gain has 14 bits after the point, and the others have 13.
struct YuvGains {
  std::int16_t black, luma, red_v, blue_u, green_u, green_v;
};

YuvGains yuv_gains(const int* matrix, bool full_range) {
  const auto gain = [&](int i) {
    return static_cast<std::int16_t>(std::lround(matrix[i] / 8.0 * (full_range ? 224 / 255.0 : 1)));
  };
  if (full_range) return {0, 1 << 14, gain(0), gain(1), gain(2), gain(3)};
  return {16, (255 << 14) / 219, gain(0), gain(1), gain(2), gain(3)};
}

/// One row of U or V at the picture's own resolution, about 0 and with 8 bits after the point.
class ChromaRow {
 public:
  explicit ChromaRow(int width) : count_((width + 1) / 2), half_(count_ + 2), whole_(2 * half_.size()) {}

  const std::int16_t* interpolate(const AVFrame& frame, int plane, int y) {
    const auto row = [&](int index) {
      return frame.data[plane] +
             std::ptrdiff_t{frame.linesize[plane]} * std::clamp(index, 0, (frame.height - 1) / 2);
    };
    const std::uint8_t *near = row(y / 2), *far = row(y / 2 + (y % 2 == 0 ? -1 : 1));
    std::int16_t *half = half_.data() + 1, *whole = whole_.data();
    const std::ptrdiff_t count = count_;
#pragma omp simd
    for (std::ptrdiff_t x = 0; x < count; ++x)
      half[x] = static_cast<std::int16_t>(16 * (3 * near[x] + far[x] - 512));
    half[-1] = half[0];
    half[count] = half[count - 1];
#pragma omp simd
    for (std::ptrdiff_t x = 0; x < count; ++x) {
      whole[2 * x] = static_cast<std::int16_t>(3 * half[x] + half[x - 1]);
      whole[2 * x + 1] = static_cast<std::int16_t>(3 * half[x] + half[x + 1]);
    }
    return whole;
  }

 private:
  int count_;
  std::vector<std::int16_t> half_, whole_;
};

inline std::int16_t high_product(std::int16_t a, std::int16_t b) {
  return static_cast<std::int16_t>((a * b) >> 16);
}

/// From 5 bits after the point.
inline std::uint8_t rounded_byte(int sum) {
  const auto value = static_cast<std::int16_t>(static_cast<std::int16_t>(sum + 17) >> 5);
  return static_cast<std::uint8_t>(value < 0 ? 0 : value > 255 ? 255 : value);
}

void convert_yuv_rows(const AVFrame& frame, const YuvGains gains, int first, int end, cv::Mat& bgr) {
  const int width = frame.width;
  ChromaRow u_row(width), v_row(width);
  std::array<cv::Mat, 3> planes;
  for (cv::Mat& plane : planes) plane.create(1, width, CV_8U);
  std::uint8_t *blue = planes[0].data, *green = planes[1].data, *red = planes[2].data;
  for (int y = first; y < end; ++y) {
    const std::uint8_t* luma = frame.data[0] + std::ptrdiff_t{frame.linesize[0]} * y;
    const std::int16_t *u = u_row.interpolate(frame, 1, y), *v = v_row.interpolate(frame, 2, y);
#pragma omp simd
    for (int x = 0; x < width; ++x) {
      const int gray = high_product(static_cast<std::int16_t>((luma[x] - gains.black) * 128), gains.luma);
      blue[x] = rounded_byte(gray + high_product(u[x], gains.blue_u));
      green[x] = rounded_byte(gray - high_product(u[x], gains.green_u) - high_product(v[x], gains.green_v));
      red[x] = rounded_byte(gray + high_product(v[x], gains.red_v));
    }
    cv::merge(planes.data(), planes.size(), bgr.row(y));
  }
}

}  // namespace

void yuv420_to_bgr(const AVFrame& frame, const int* matrix, bool full_range, cv::Mat& bgr) {
  constexpr int rows_a_task = 128, threads = 4;  // Enough to keep up with the decoder.
  const YuvGains gains = yuv_gains(matrix, full_range);
  bgr.create(frame.height, frame.width, CV_8UC3);
  ThreadPool::shared().for_each_range(frame.height, rows_a_task, threads, [&](int first, int end) {
    convert_yuv_rows(frame, gains, first, end, bgr);
  });
}

}  // namespace lktrack::video
