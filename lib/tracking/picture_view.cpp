#include "tracking/picture_view.hpp"

#include <cstring>
#include <vector>

namespace lktrack::tracking {
namespace {

/// The gray levels of row `y`: the picture's own memory if it has them side by side, or else `spare`.
const std::uint8_t* gray_row(const PictureView& picture, int y, std::uint8_t* spare) {
  const std::uint8_t* row = picture.pixels + y * picture.row_stride;
  // Copies, because a store through `spare` might change `picture` for all the compiler knows.
  const std::ptrdiff_t step = picture.column_stride, channel = picture.channel_stride;
  const int width = picture.width;
  if (picture.colour) {
    for (int x = 0; x < width; ++x) {
      const std::uint8_t* pixel = row + x * step;
      // 0.114 B + 0.587 G + 0.299 R, in units of 2⁻¹⁵.
      spare[x] = (3735 * pixel[0] + 19235 * pixel[channel] + 9798 * pixel[2 * channel] + 16384) >> 15;
    }
    return spare;
  }
  if (step == 1) return row;
  for (int x = 0; x < width; ++x) spare[x] = row[x * step];
  return spare;
}

}  // namespace

void copy_gray(const PictureView& picture, std::uint8_t* gray) {
  for (int y = 0; y < picture.height; ++y, gray += picture.width) {
    if (const std::uint8_t* row = gray_row(picture, y, gray); row != gray) std::memcpy(gray, row, picture.width);
  }
}

bool equals_gray(const PictureView& picture, const std::uint8_t* gray) {
  std::vector<std::uint8_t> spare(picture.width);
  for (int y = 0; y < picture.height; ++y, gray += picture.width) {
    if (std::memcmp(gray, gray_row(picture, y, spare.data()), picture.width) != 0) return false;
  }
  return true;
}

}  // namespace lktrack::tracking
