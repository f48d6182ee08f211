#pragma once

#include <Eigen/Geometry>
#include <numbers>
#include <vector>

#include "math/sim3.hpp"
#include "support/random.hpp"

namespace lktrack::test {

template <class T>
inline constexpr double tolerance = sizeof(T) == sizeof(float) ? 2e-5 : 1e-11;

template <class T>
Eigen::Quaterniond to_eigen(const Quaternion<T>& q) {
  return {q.w, q.x, q.y, q.z};
}

template <class T, int Rows, int Cols>
Eigen::Matrix<double, Rows, Cols> to_eigen(const Matrix<T, Rows, Cols>& m) {
  Eigen::Matrix<double, Rows, Cols> result;
  for (int i = 0; i < Rows * Cols; ++i) result(i / Cols, i % Cols) = m[i];
  return result;
}

template <class T>
double gap(const Quaternion<T>& ours, const Eigen::Quaterniond& theirs) {
  return (to_eigen(ours).coeffs() - theirs.coeffs()).norm();
}

template <class T, int Rows, int Cols, class Theirs>
double gap(const Matrix<T, Rows, Cols>& ours, const Theirs& theirs) {
  return (to_eigen(ours) - theirs).norm();
}

/// Random axes, at angles that include zero, the switches to a series, and near π.
template <class T>
std::vector<AxisAngle<T>> hard_rotations() {
  Random random(1);
  std::vector<AxisAngle<T>> rotations;
  for (const double angle : {0.0, 1e-12, 1e-6, 1.9e-4, 2.1e-4, 0.0099, 0.0101, 0.7, 2.0,
                             std::numbers::pi - 1e-2, std::numbers::pi - 1e-5}) {
    for (int i = 0; i < 8; ++i)
      rotations.push_back({normalized(random.vector<3, T>(1)), static_cast<T>(angle)});
  }
  return rotations;
}

}  // namespace lktrack::test
