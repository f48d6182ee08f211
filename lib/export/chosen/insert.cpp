#include "export/chosen/insert.hpp"

#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "core/errors.hpp"
#include "core/file_names.hpp"

namespace lktrack::exports {
namespace {

/// A Source leaves transparency out.
cv::Mat read_opacity(const std::filesystem::path& path, const video::ClipInfo& info) {
  const std::string extension = extension_of(path);
  const bool is_turned = info.rotation != 0 || info.mirrored;
  if ((extension != ".png" && extension != ".webp") || is_turned || !is_regular_file(path)) return {};
  const cv::Mat image = cv::imread(path.string(), cv::IMREAD_UNCHANGED);
  if (image.channels() != 4 || image.size() != cv::Size(info.width, info.height)) return {};
  cv::Mat opacity;
  cv::extractChannel(image, opacity, 3);
  opacity.convertTo(opacity, CV_8U, image.depth() == CV_16U ? 1 / 257.0 : 1);
  return opacity;
}

/// The part of the canvas that the corners can touch.
cv::Rect bounds_within(const Quad& corners, const cv::Size& canvas) {
  std::vector<cv::Point2f> near;
  for (const Vec2d& corner : corners) {
    for (const double margin : {-2.0, 2.0}) {
      near.emplace_back(std::clamp<double>(corner[0] + margin, 0, canvas.width),
                        std::clamp<double>(corner[1] + margin, 0, canvas.height));
    }
  }
  return cv::boundingRect(near) & cv::Rect({}, canvas);
}

/// At about the size at which it appears, the warp neither aliases nor blurs the edges.
cv::Mat sized_for(const cv::Mat& picture, const Quad& corners, const cv::Size& canvas) {
  const auto side = [&](int a, int b, int c, int d) {
    const double length = std::max(norm(corners[a] - corners[b]), norm(corners[c] - corners[d]));
    return static_cast<int>(std::clamp<double>(std::ceil(length), 1, canvas.width + canvas.height));
  };
  const cv::Size size(side(0, 1, 3, 2), side(0, 3, 1, 2));
  cv::Mat shrunk, result;  // INTER_AREA averages only if neither side grows.
  cv::resize(picture, shrunk, {std::min(size.width, picture.cols), std::min(size.height, picture.rows)}, 0, 0,
             cv::INTER_AREA);
  cv::resize(shrunk, result, size, 0, 0, cv::INTER_LINEAR);
  return result;
}

}  // namespace

Insert::Insert(const std::filesystem::path& path) : source_(path, {}), next_(source_.read_colour()) {
  if (!next_) throw InputError(source_.damage());
  opacity_ = read_opacity(path, source_.info());
  advance();
}

void Insert::advance() {
  if (!next_) return;
  cv::cvtColor(cv::Mat(next_->height, next_->width, CV_8UC3, next_->bgr.data()), picture_,
               cv::COLOR_BGR2BGRA);
  if (!opacity_.empty()) {
    cv::insertChannel(opacity_, picture_, 3);
    cv::cvtColor(picture_, picture_, cv::COLOR_RGBA2mRGBA);
  }
  next_ = source_.read_colour();
}

void Insert::draw(cv::Mat& canvas, const Quad& corners, const GrayImage& mask, double seconds) {
  constexpr double time_rounding = 1e-3;  // Matroska keeps milliseconds.
  while (next_ && next_->time <= seconds + time_rounding) advance();
  const cv::Rect box = bounds_within(corners, canvas.size());
  if (box.empty() || winding_of(corners) == 0) return;
  const cv::Mat sized = sized_for(picture_, corners, canvas.size());
  const float right = sized.cols - 0.5F, bottom = sized.rows - 0.5F;
  const std::array<cv::Point2f, 4> from = {
      {{-0.5F, -0.5F}, {right, -0.5F}, {right, bottom}, {-0.5F, bottom}}};
  std::array<cv::Point2f, 4> to;
  for (int i = 0; i < 4; ++i) to[i] = cv::Point2d(corners[i][0] - box.x, corners[i][1] - box.y);
  cv::Mat warped;
  cv::warpPerspective(sized, warped, cv::getPerspectiveTransform(from.data(), to.data()), box.size());
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      if (!mask.empty() && mask.row(box.y + y)[box.x + x] == 0) continue;
      const auto& over = warped.at<cv::Vec4b>(y, x);
      auto& under = canvas.at<cv::Vec3b>(box.y + y, box.x + x);
      for (int c = 0; c < 3; ++c)
        under[c] = cv::saturate_cast<std::uint8_t>(over[c] + (under[c] * (255 - over[3]) + 127) / 255);
    }
  }
}

}  // namespace lktrack::exports
