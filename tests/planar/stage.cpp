#include "stage.hpp"

#include <opencv2/imgproc.hpp>

namespace lktrack::test {
namespace {

/// From coordinates whose origin is the card's middle.
cv::Matx33d picture_from_card(const Placement& at) {
  const double c = std::cos(at.roll) * at.scale, s = std::sin(at.roll) * at.scale;
  const cv::Matx33d in_picture(c, -s, stage_size.width / 2.0 + at.x, s, c, stage_size.height / 2.0 + at.y, 0,
                               0, 1);
  return in_picture * cv::Matx33d(std::cos(at.tilt), 0, 0, 0, 1, 0, std::sin(at.tilt) / 300, 0, 1);
}

}  // namespace

cv::Mat draw_texture(cv::Size size, int seed) {
  cv::RNG random(seed);
  cv::Mat texture(size, CV_8U, cv::Scalar(130));
  for (int i = 0; i < size.area() / 60; ++i) {
    const cv::Point at{random.uniform(0, size.width), random.uniform(0, size.height)};
    const int reach = random.uniform(2, i % 8 == 0 ? 16 : 7), gray = random.uniform(60, 220);
    if (i % 2 == 0)
      cv::circle(texture, at, reach, gray, cv::FILLED);
    else
      cv::rectangle(texture, at, at + cv::Point(reach, 2 * reach), gray, cv::FILLED);
  }
  cv::GaussianBlur(texture, texture, {}, 0.8);
  return texture;
}

cv::Mat draw_screen(const cv::Mat& content, int border) {
  cv::Mat screen;
  cv::copyMakeBorder(content, screen, border, border, border, border,
                     cv::BORDER_CONSTANT | cv::BORDER_ISOLATED, 20);
  return screen;
}

cv::Mat draw_card(const cv::Mat& card, const Placement& placement, const cv::Mat& background) {
  const cv::Matx33d centring(1, 0, (1 - card.cols) / 2.0, 0, 1, (1 - card.rows) / 2.0, 0, 0, 1);
  const cv::Matx33d warp = picture_from_card(placement) * centring;
  cv::Mat drawn, cover, behind;
  cv::warpPerspective(card, drawn, warp, stage_size);
  cv::warpPerspective(cv::Mat(card.size(), CV_8U, cv::Scalar(255)), cover, warp, stage_size);
  cv::multiply(background, ~cover, behind, 1.0 / 255);
  return drawn + behind;
}

planar::Corners corners_at(const Placement& placement) {
  planar::Corners corners{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
  for (auto& corner : corners) {
    const cv::Vec3d p = picture_from_card(placement) *
                        cv::Vec3d(corner[0] * card_size.width / 2, corner[1] * card_size.height / 2, 1);
    corner = {p[0] / p[2], p[1] / p[2]};
  }
  return corners;
}

double corner_error(const planar::Corners& a, const planar::Corners& b) {
  double sum = 0;
  for (int i = 0; i < 4; ++i) sum += std::pow(a[i][0] - b[i][0], 2) + std::pow(a[i][1] - b[i][1], 2);
  return std::sqrt(sum / 4);
}

}  // namespace lktrack::test
