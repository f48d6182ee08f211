#pragma once

#include <cstdint>
#include <cstring>

namespace lktrack::follow {

/// Four samples side by side. The compiler may not reorder a sum of floats, so it would not vectorise one.
using Lanes = float __attribute__((vector_size(16)));
using IntLanes = std::int32_t __attribute__((vector_size(16)));
inline constexpr int lane_count = 4;
inline constexpr Lanes lane_index = {0, 1, 2, 3};

inline Lanes load(const float* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

inline void store(float* to, Lanes lanes) {
  std::memcpy(to, &lanes, sizeof lanes);
}

inline float total(Lanes lanes) {
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

inline Lanes larger(Lanes a, Lanes b) {
  return a > b ? a : b;
}

inline Lanes smaller(Lanes a, Lanes b) {
  return a < b ? a : b;
}

}  // namespace lktrack::follow
