#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace lktrack::video {

/// What makes a stored picture upright: first a left-right mirror, then a clockwise turn.
struct Orientation {
  int rotation = 0;
  bool mirrored = false;

  bool swaps_axes() const { return rotation % 180 != 0; }
  bool operator==(const Orientation&) const = default;
};

/// From the 3×3 matrix of an MP4 track or of a frame's side data, to the nearest quarter turn.
Orientation orientation_from_matrix(const std::uint8_t* nine_int32);

/// The EXIF orientation of a whole JPEG, TIFF or PNG file. FFmpeg reads JPEG's only from version 5.
std::optional<Orientation> exif_orientation(std::span<const std::uint8_t> file);

}  // namespace lktrack::video
