#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/frame.hpp"

namespace lktrack::pipeline {

/// Finds by how many frames two clips of one scene are apart, from how their thumbnails change. It needs no
/// calibration and no matches, but takes travel along the baseline for a small lag.
class ClipLag {
 public:
  /// For a frame with a right picture. It looks only at the start of a long clip.
  void add(const Frame& frame);

  /// By how many frames the right clip is ahead of the left, if these frames show clearly that it is not 0.
  /// Their numbers rise.
  std::optional<int> lead(const std::vector<std::int64_t>& witnesses) const;

 private:
  static constexpr int columns = 16, rows = 10;
  using Thumbnail = std::array<float, std::size_t{columns} * rows>;

  static Thumbnail thumbnail_of(const GrayImage& image);
  double likeness(int lead, const std::vector<int>& places) const;

  std::vector<std::int64_t> numbers_;
  std::array<Thumbnail, 2> last_{};
  std::array<std::vector<Thumbnail>, 2> changes_;  ///< From frame to frame, with a norm of at most 1.
};

}  // namespace lktrack::pipeline
