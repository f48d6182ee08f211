#pragma once

#include "video/source.hpp"

namespace lktrack::video {

/// The mask of each frame: one image for all, or the frames of a sequence or video, paired in order.
class Masks {
 public:
  /// No mask before `first_position` will be asked for. Throws InputError.
  Masks(const Options& options, const ClipInfo& clip, std::int64_t first_position);

  /// 0 or 255 for each pixel; empty if that frame has no mask. Positions count from 0 and increase.
  GrayImage at(std::int64_t position);

  /// How many frames have a mask, where that is known beforehand and is not all of them.
  std::optional<std::int64_t> count() const { return count_; }

  /// Whether one image hides every pixel of every frame.
  bool hides_all() const;

 private:
  GrayImage to_mask(const GrayImage& image) const;

  Source source_;
  int width_;
  int height_;
  int black_ = 0;
  std::optional<std::int64_t> count_;
  GrayImage fixed_;
  std::optional<Frame> ahead_;
};

}  // namespace lktrack::video
