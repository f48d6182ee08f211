#include "video/convert/orientation.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <string_view>

namespace lktrack::video {
namespace {

/// An unsigned number of `size` bytes, or 0 past the end.
std::size_t number_at(std::string_view bytes, std::size_t offset, std::size_t size, bool big_endian) {
  if (offset + size > bytes.size()) return 0;
  std::size_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    value = value << 8 | static_cast<std::uint8_t>(bytes[offset + (big_endian ? i : size - 1 - i)]);
  }
  return value;
}

std::optional<Orientation> tiff_orientation(std::string_view tiff) {
  static constexpr std::array<Orientation, 8> by_value = {
      {{0, false}, {0, true}, {180, false}, {180, true}, {270, true}, {90, false}, {90, true}, {270, false}}};
  constexpr std::size_t orientation_tag = 274, entry_size = 12;
  const bool big_endian = tiff.starts_with("MM");
  if (!big_endian && !tiff.starts_with("II")) return {};
  const std::size_t directory = number_at(tiff, 4, 4, big_endian);
  const std::size_t entries = number_at(tiff, directory, 2, big_endian);
  for (std::size_t i = 0; i < entries; ++i) {
    const std::size_t entry = directory + 2 + i * entry_size;
    if (number_at(tiff, entry, 2, big_endian) != orientation_tag) continue;
    const std::size_t value = number_at(tiff, entry + 8, 2, big_endian);
    if (value >= 1 && value <= by_value.size()) return by_value[value - 1];
  }
  return {};
}

std::optional<Orientation> jpeg_orientation(std::string_view jpeg) {
  constexpr std::size_t app1 = 0xffe1, start_of_scan = 0xffda;
  constexpr std::string_view label("Exif\0\0", 6);
  // A segment is a marker, a length that counts itself, and the data.
  for (std::size_t segment = 2; segment + 4 <= jpeg.size() && jpeg[segment] == '\xff';) {
    const std::size_t marker = number_at(jpeg, segment, 2, true);
    const std::size_t length = number_at(jpeg, segment + 2, 2, true);
    if (marker == start_of_scan || length < 2) break;
    const std::string_view data = jpeg.substr(segment + 4, length - 2);
    if (marker == app1 && data.starts_with(label)) return tiff_orientation(data.substr(label.size()));
    segment += length + 2;
  }
  return {};
}

}  // namespace

Orientation orientation_from_matrix(const std::uint8_t* nine_int32) {
  std::array<std::int32_t, 9> matrix{};
  std::memcpy(matrix.data(), nine_int32, sizeof matrix);
  // The stored x axis is shown along (a, b), and the y axis along (c, d). A mirror leaves y alone.
  const double a = matrix[0], b = matrix[1], c = matrix[3], d = matrix[4];
  const int rotation = std::abs(d) >= std::abs(c) ? (d >= 0 ? 0 : 180) : (c < 0 ? 90 : 270);
  return {rotation, a * d < b * c};
}

std::optional<Orientation> exif_orientation(std::span<const std::uint8_t> file) {
  const std::string_view bytes(reinterpret_cast<const char*>(file.data()), file.size());
  if (bytes.starts_with("\xff\xd8")) return jpeg_orientation(bytes);
  if (!bytes.starts_with("\x89PNG")) return tiff_orientation(bytes);
  // A chunk is a length, a name, the data and a checksum.
  for (std::size_t chunk = 8; chunk + 8 <= bytes.size();) {
    const std::size_t length = number_at(bytes, chunk, 4, true);
    if (bytes.substr(chunk + 4, 4) == "eXIf") return tiff_orientation(bytes.substr(chunk + 8, length));
    chunk += length + 12;
  }
  return {};
}

}  // namespace lktrack::video
