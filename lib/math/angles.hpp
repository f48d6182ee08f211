#pragma once

#include <numbers>

namespace lktrack {
inline namespace math {

constexpr double to_radians(double degrees) {
  return degrees * std::numbers::pi / 180;
}

constexpr double to_degrees(double radians) {
  return radians * 180 / std::numbers::pi;
}

}  // namespace math
}  // namespace lktrack
