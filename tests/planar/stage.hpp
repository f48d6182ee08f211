#pragma once

#include <opencv2/core.hpp>

#include "planar/plane.hpp"

namespace lktrack::test {

/// Seeded discs and boxes of all grays.
cv::Mat draw_texture(cv::Size size, int seed);

/// A picture inside a dark frame, which is `border` pixels wide.
cv::Mat draw_screen(const cv::Mat& content, int border);

/// Where a card is, before a camera with a focal length of 300 pixels.
struct Placement {
  double x = 0, y = 0;  ///< Pixels from the middle of the picture.
  double scale = 1;
  double roll = 0, tilt = 0;  ///< Radians.
};

inline const cv::Size stage_size(320, 240), card_size(140, 110);

/// The card, whatever its size, centred on its placement before a background that stands still.
cv::Mat draw_card(const cv::Mat& card, const Placement& placement, const cv::Mat& background);

/// Those of the middle `card_size` pixels of a card.
planar::Corners corners_at(const Placement& placement);

/// The RMS distance of the corners.
double corner_error(const planar::Corners& a, const planar::Corners& b);

}  // namespace lktrack::test
