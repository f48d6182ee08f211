#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>

namespace lktrack::video {

enum class HdrCurve : std::uint8_t { pq, hlg };

/// 16-bit BT.2020 HDR to 8-bit sRGB, both blue first. The curve is fixed, so that a surface keeps its colour
/// from frame to frame.
void tone_map(const cv::Mat& hdr, HdrCurve curve, cv::Mat& bgr);

/// Three planes of linear light, as in EXR, to 8-bit sRGB. 1 is white; NaN is black.
void encode_linear(const cv::Mat& blue, const cv::Mat& green, const cv::Mat& red, cv::Mat& bgr);

}  // namespace lktrack::video
