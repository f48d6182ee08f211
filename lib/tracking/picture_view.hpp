#pragma once

#include <cstddef>
#include <cstdint>

namespace lktrack::tracking {

/// A caller's 8-bit picture. The strides are in bytes, and may be negative.
struct PictureView {
  const std::uint8_t* pixels = nullptr;
  int width = 0;
  int height = 0;
  int channels = 1;
  std::ptrdiff_t row_stride = std::ptrdiff_t{width} * channels;
  std::ptrdiff_t column_stride = channels;
  std::ptrdiff_t channel_stride = 1;

  std::size_t packed_row() const { return static_cast<std::size_t>(width) * channels; }
};

/// Writes the picture to `packed` without gaps, with each pixel's channels side by side.
void pack(const PictureView& picture, std::uint8_t* packed);

/// Whether `packed` already holds what `pack` would write.
bool equals_packed(const PictureView& picture, const std::uint8_t* packed);

}  // namespace lktrack::tracking
