#pragma once

#include <bit>

#include "core/tracks.hpp"

namespace lktrack {
inline namespace core {

inline int hamming(const Descriptor& a, const Descriptor& b) {
  return std::popcount(a[0] ^ b[0]) + std::popcount(a[1] ^ b[1]) + std::popcount(a[2] ^ b[2]) +
         std::popcount(a[3] ^ b[3]);
}

}  // namespace core
}  // namespace lktrack
