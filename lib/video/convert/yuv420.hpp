#pragma once

#include <opencv2/core/mat.hpp>

#include "video/packet.hpp"

namespace lktrack::video {

/// Converts 8-bit planar 4:2:0, which most video is, with linear chroma. The scaler's accurate path takes
/// ten times as long, which is more than decoding does. `matrix` comes from sws_getCoefficients().
void yuv420_to_bgr(const AVFrame& frame, const int* matrix, bool full_range, cv::Mat& bgr);

}  // namespace lktrack::video
