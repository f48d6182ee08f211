#pragma once

#include <cstddef>
#include <cstdint>

namespace lktrack::tracking {

/// A caller's 8-bit picture: gray, or with blue, green and red as its first three channels. The strides are
/// in bytes, and may be negative.
struct PictureView {
  const std::uint8_t* pixels = nullptr;
  int width = 0;
  int height = 0;
  bool colour = false;
  std::ptrdiff_t row_stride = width;
  std::ptrdiff_t column_stride = 1;
  std::ptrdiff_t channel_stride = 1;
};

/// Writes the picture's gray levels to `gray`, in rows of `width` bytes.
void copy_gray(const PictureView& picture, std::uint8_t* gray);

/// Whether `gray` already holds what copy_gray would write.
bool equals_gray(const PictureView& picture, const std::uint8_t* gray);

}  // namespace lktrack::tracking
