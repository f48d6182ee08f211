#pragma once

#include <opencv2/core/mat.hpp>

#include "core/followed.hpp"
#include "video/source.hpp"

namespace lktrack::exports {

/// An image or a video that is laid on a plane. An image keeps its transparency.
class Insert {
 public:
  /// Throws InputError.
  explicit Insert(const std::filesystem::path& path);

  /// Draws the picture that is due `seconds` after the start; the last one stays. Its outer edges go through
  /// `corners`, clockwise from the top left. It stays behind whatever `mask` hides.
  void draw(cv::Mat& canvas, const Quad& corners, const GrayImage& mask, double seconds);

  /// As in Source.
  const std::string& damage() const { return source_.damage(); }

 private:
  void advance();

  video::Source source_;
  std::optional<video::ColourFrame> next_;
  cv::Mat opacity_;  ///< Empty if it is opaque.
  cv::Mat picture_;  ///< BGRA, premultiplied, so that transparent pixels lend no colour to their neighbours.
};

}  // namespace lktrack::exports
