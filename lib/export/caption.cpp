#include "export/caption.hpp"

#include <opencv2/imgproc.hpp>

namespace lktrack::exports {

void draw_caption(cv::Mat& picture, const std::string& text) {
  const double size = std::max(picture.rows, picture.cols) / 1600.0 + 0.15;
  const int weight = static_cast<int>(size + 0.7), margin = static_cast<int>(10 * size);
  const cv::Size box = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, size, std::max(weight, 1), nullptr);
  cv::Mat backdrop =
      picture(cv::Rect(0, 0, box.width + 2 * margin, box.height + 2 * margin) & cv::Rect({}, picture.size()));
  backdrop *= 0.3;
  cv::putText(picture, text, {margin, box.height + margin - 1}, cv::FONT_HERSHEY_SIMPLEX, size,
              cv::Scalar::all(255), std::max(weight, 1), cv::LINE_AA);
}

}  // namespace lktrack::exports
