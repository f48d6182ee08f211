#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

namespace lktrack::exports {

/// One line of ASCII in the top left corner.
void draw_caption(cv::Mat& picture, const std::string& text);

}  // namespace lktrack::exports
