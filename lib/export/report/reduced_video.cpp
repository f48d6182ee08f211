#include "export/report/reduced_video.hpp"

#include <algorithm>
#include <fstream>
#include <opencv2/imgproc.hpp>
#include <random>

namespace lktrack::exports {
namespace {

video::ClipInfo reduced_format(const video::ClipInfo& clip, std::size_t pictures, double fps,
                               std::size_t most_bytes) {
  // With fewer bits than this, a smaller picture shows more than a larger one that is all blocks.
  constexpr double least_bits_a_pixel = 0.04, most_pixels = 1280 * 720;
  const double pixels = std::min(8.0 * most_bytes / pictures / least_bits_a_pixel, most_pixels);
  const double scale = std::min(std::sqrt(pixels / clip.width / clip.height), 1.0);
  // An odd side would be padded, and the picture would no longer fill the frame.
  const auto side = [&](int length) {
    return std::max(2 * static_cast<int>(std::lround(length * scale / 2)), 16);
  };
  video::ClipInfo format;
  format.width = side(clip.width);
  format.height = side(clip.height);
  format.fps = std::clamp(std::round(fps), 10.0, 60.0);
  return format;
}

/// The cap holds over two seconds, so the video may be ahead of it by that much.
int rate_within(std::size_t most_bytes, double seconds) {
  return static_cast<int>(8.0 * most_bytes / (seconds + 2));
}

/// An OutputFile that is never committed leaves this name alone.
std::filesystem::path scratch_name(const io::OutputFile& page) {
  if (!page.is_stream()) return page.path();
  return std::filesystem::temp_directory_path() / ("lktrack-" + std::to_string(std::random_device()()));
}

}  // namespace

ReducedVideo::ReducedVideo(const io::OutputFile& page, const video::ClipInfo& clip, std::size_t pictures,
                           double fps, std::size_t most_bytes)
    : format_(reduced_format(clip, pictures, fps, most_bytes)),
      file_(scratch_name(page)),
      writer_(file_, format_, rate_within(most_bytes, pictures / format_.fps)) {}

void ReducedVideo::add(const cv::Mat& bgr) {
  // OpenCV averages areas quickly only at whole ratios, so it halves first and interpolates the rest.
  cv::Mat halved = bgr;
  while (halved.cols >= 2 * format_.width && halved.rows >= 2 * format_.height)
    cv::resize(halved, halved, halved.size() / 2, 0, 0, cv::INTER_AREA);
  cv::resize(halved, reduced_, size(), 0, 0, cv::INTER_LINEAR);
  writer_.add(reduced_, added_++ / format_.fps);
}

std::string ReducedVideo::finish() {
  writer_.finish();
  std::ifstream file(file_.working_path(), std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(file), {});
  if (bytes.empty())
    throw OutputError("cannot write " + file_.path().string() + ": its video cannot be read back");
  return bytes;
}

}  // namespace lktrack::exports
