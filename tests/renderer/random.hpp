#pragma once

#include <cstdint>

namespace lktrack::render {

/// SplitMix64. Unlike the standard distributions, it gives the same numbers with every library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed * 0xd1342543de82ef95) {}

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
  }

  /// The sum of four bytes, scaled to a standard deviation of 1.
  float nearly_normal() {
    const std::uint64_t z = bits();
    return static_cast<float>(
               static_cast<int>((z & 255) + (z >> 8 & 255) + (z >> 16 & 255) + (z >> 24 & 255)) - 510) /
           147.8F;
  }

 private:
  std::uint64_t state_;
};

}  // namespace lktrack::render
