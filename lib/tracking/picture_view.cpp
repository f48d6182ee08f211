#include "tracking/picture_view.hpp"

#include <cstring>
#include <vector>

namespace lktrack::tracking {
namespace {

/// Row `y` without gaps: the picture's own memory if it has none, or else `spare`. The picture is a copy, so
/// that the compiler knows that no store changes it.
const std::uint8_t* row_without_gaps(PictureView picture, int y, std::uint8_t* spare) {
  const std::uint8_t* row = picture.pixels + y * picture.row_stride;
  if (picture.column_stride == picture.channels && (picture.channels == 1 || picture.channel_stride == 1))
    return row;
  for (int channel = 0; channel < picture.channels; ++channel) {
    for (int x = 0; x < picture.width; ++x)
      spare[x * picture.channels + channel] =
          row[x * picture.column_stride + channel * picture.channel_stride];
  }
  return spare;
}

}  // namespace

void pack(const PictureView& picture, std::uint8_t* packed) {
  for (int y = 0; y < picture.height; ++y, packed += picture.packed_row()) {
    const std::uint8_t* row = row_without_gaps(picture, y, packed);
    if (row != packed) std::memcpy(packed, row, picture.packed_row());
  }
}

bool equals_packed(const PictureView& picture, const std::uint8_t* packed) {
  std::vector<std::uint8_t> spare(picture.packed_row());
  for (int y = 0; y < picture.height; ++y, packed += spare.size()) {
    if (std::memcmp(packed, row_without_gaps(picture, y, spare.data()), spare.size()) != 0) return false;
  }
  return true;
}

}  // namespace lktrack::tracking
