#pragma once

#include <array>
#include <optional>

#include "core/frame.hpp"

namespace lktrack::tracking {

/// Finds black bars around the picture, where an edge that meets a bar looks like a corner but slides.
/// Bars come in equal pairs and have been black in every frame so far.
class Letterbox {
 public:
  /// The picture's left, top, right and bottom pixel.
  std::array<int, 4> update(const GrayImage& image);

 private:
  std::optional<std::array<int, 4>> black_;  ///< Lines at each side that no frame has lit.
};

}  // namespace lktrack::tracking
