#include "tracking/letterbox.hpp"

#include <algorithm>
#include <cstdlib>

namespace lktrack::tracking {
namespace {

constexpr int brightest_bar = 24;  // Above limited range's black, with room for compression noise.
constexpr int ringing = 2;         // Pixels beside a bar that its edge spoils.

/// Counts black lines from `first`, up to `limit`. A line is `length` pixels, `along` apart.
int count_black(const std::uint8_t* first, std::ptrdiff_t across, std::ptrdiff_t along, int length,
                int limit) {
  for (int line = 0; line < limit; ++line) {
    for (int i = 0; i < length; i += 8) {
      if (first[line * across + i * along] > brightest_bar) return line;
    }
  }
  return limit;
}

bool are_bars(int one, int other, int extent) {
  return std::min(one, other) >= 4 && std::abs(one - other) <= 2 + extent / 100 &&
         one + other < 0.72 * extent;
}

}  // namespace

std::array<int, 4> Letterbox::update(const GrayImage& image) {
  const int width = image.width, height = image.height;
  const std::array<int, 4> known = black_.value_or(std::array{width / 2, height / 2, width / 2, height / 2});
  black_ = {count_black(image.row(0), 1, width, height, known[0]),
            count_black(image.row(0), width, 1, width, known[1]),
            count_black(image.row(0) + width - 1, -1, width, height, known[2]),
            count_black(image.row(height - 1), -width, 1, width, known[3])};
  const auto [left, top, right, bottom] = *black_;
  std::array<int, 4> picture = {0, 0, width - 1, height - 1};
  // Black on all four sides is an object on a dark ground.
  if (std::min({left, top, right, bottom}) >= 4) return picture;
  if (are_bars(left, right, width)) picture[0] += left + ringing, picture[2] -= right + ringing;
  if (are_bars(top, bottom, height)) picture[1] += top + ringing, picture[3] -= bottom + ringing;
  return picture;
}

}  // namespace lktrack::tracking
