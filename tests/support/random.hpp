#pragma once

#include <random>

#include "math/se3.hpp"

namespace lktrack::test {

/// Seeded values for property tests.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }
  double normal(double sigma) { return sigma * gaussian_(engine_); }
  std::uint64_t bits() { return engine_(); }

  template <int Size, class T = double>
  Vector<T, Size> vector(double sigma) {
    Vector<T, Size> result;
    for (T& value : result.values) value = static_cast<T>(normal(sigma));
    return result;
  }

  template <class T = double>
  SE3<T> pose(double angle, double distance) {
    return {from_rotation_vector(vector<3, T>(angle)), vector<3, T>(distance)};
  }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> gaussian_;
};

}  // namespace lktrack::test
