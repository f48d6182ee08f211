#include "video/convert/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace lktrack::video {
namespace {

constexpr double outlier_share = 0.02;  // At each end of the range.

float quantile_of(std::vector<float>& values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

/// The values within the black borders. Empty if all is black.
std::vector<float> inside_borders(const cv::Mat1f& image) {
  cv::Rect box = cv::boundingRect(image > 0);
  // The values next to a border are mixed with it.
  if (box.width < image.cols && box.width > 2) box = {box.x + 1, box.y, box.width - 2, box.height};
  if (box.height < image.rows && box.height > 2) box = {box.x, box.y + 1, box.width, box.height - 2};
  const cv::Mat1f inside = image(box);
  return inside.empty() ? std::vector<float>{} : std::vector<float>(inside.begin(), inside.end());
}

std::vector<float> sample_grid(const GrayImage& image, int columns, int rows) {
  cv::Mat1f samples(rows, columns);
  for (int y = 0; y < rows; ++y) {
    const std::uint8_t* row = image.row((2 * y + 1) * image.height / (2 * rows));
    for (int x = 0; x < columns; ++x) {
      const int column = (2 * x + 1) * image.width / (2 * columns);
      samples(y, x) = row[column];
    }
  }
  return inside_borders(samples);
}

/// Sources of up to 10 bits are usually compressed.
bool is_video_depth(const Luma& luma) {
  return luma.step >= 0.25;
}

/// The size that a tenth of the checkerboard differences of 2×2 pixels exceed. Gradients, and the stripes of
/// a sensor's rows and columns, add nothing to it.
double detail_of(const cv::Mat& image, int stride, const Levels& levels) {
  std::vector<float> sizes;
  cv::Mat1f rows;
  for (int y = 0; y + 1 < image.rows; y += stride) {
    image.rowRange(y, y + 2).convertTo(rows, CV_32F);
    const auto at = [&](int row, int x) { return std::clamp<double>(rows(row, x), levels.low, levels.high); };
    for (int x = 0; x + 1 < image.cols; x += stride)
      sizes.push_back(static_cast<float>(std::abs(at(0, x) - at(0, x + 1) - at(1, x) + at(1, x + 1)) / 2));
  }
  return quantile_of(sizes, 0.9);
}

}  // namespace

Luma luma_of(const GrayImage& image) {
  return {{image.height, image.width, CV_8U, image.pixels.get()}};
}

bool looks_dim(const GrayImage& image) {
  std::vector<float> values = sample_grid(image, 32, 18);
  return values.empty() ||
         quantile_of(values, 1 - outlier_share) - quantile_of(values, outlier_share) < dim_span;
}

bool shows_subject(const GrayImage& image, const Luma& luma) {
  constexpr double subject_share = 0.005, subject_contrast = 80, thermal_span = 8;
  std::vector<float> values = sample_grid(image, 127, 73);
  if (values.empty()) return false;
  const double low = quantile_of(values, 0.1), high = quantile_of(values, 0.9);
  // In a thermal image, the faint ground around something hot is the scene.
  if (!is_video_depth(luma) && high - low < thermal_span) return false;
  return quantile_of(values, 1 - subject_share) > high + subject_contrast ||
         quantile_of(values, subject_share) < low - subject_contrast;
}

Contrast measure_contrast(const Luma& luma) {
  // The means of blocks keep a scene, and lose most of the noise.
  const int block = std::max(4, std::min(luma.values.cols, luma.values.rows) / 40);
  const cv::Size size(luma.values.cols / block, luma.values.rows / block);
  if (std::min(size.width, size.height) < 8) return {};
  cv::Mat1f blocks(size), strip;
  for (int y = 0; y < size.height; ++y) {
    luma.values(cv::Rect(0, y * block, size.width * block, block)).convertTo(strip, CV_32F);
    cv::resize(strip, blocks.row(y), {size.width, 1}, 0, 0, cv::INTER_AREA);
  }
  std::vector<float> values = inside_borders(blocks);
  if (values.empty()) return {};
  // Something very hot or bright may fill more than the outliers' share, and must not flatten the rest.
  const double low = quantile_of(values, 0.1), high = quantile_of(values, 0.9), reach = 2 * (high - low);
  const Levels levels{std::max<double>(quantile_of(values, outlier_share), low - reach),
                      std::min<double>(quantile_of(values, 1 - outlier_share), high + reach)};

  const double unit = luma.levels_per_value(), step = luma.step / unit;
  const double detail = detail_of(blocks, 1, levels);
  const double noise = detail_of(luma.values, block, {0, 255 / unit}) / block;
  // Noise alone spans about 2.5 times its detail.
  bool shows_scene =
      detail > 2 * noise && levels.span() > std::max(5 * step, 3.5 * detail) && detail > 0.2 * step;
  if (shows_scene && is_video_depth(luma)) {
    // Compression turns noise into blotches, which average out over larger blocks.
    constexpr double strongest_blotch = 0.45;
    cv::Mat1f coarse;
    cv::resize(blocks, coarse, size / 4, 0, 0, cv::INTER_AREA);
    shows_scene = detail_of(coarse, 1, levels) * unit > strongest_blotch;
  }
  return {{levels.low * unit, levels.high * unit}, !shows_scene};
}

}  // namespace lktrack::video
