#pragma once

// Unit quaternions as rotations: conversions and interpolation. q and −q are one rotation.

#include "math/quaternion.hpp"

namespace lktrack {
inline namespace math {

template <class T>
struct AxisAngle {
  Vec3<T> axis{1, 0, 0};  ///< Of unit length.
  T angle = 0;            ///< In radians.
};

/// The rotation by |ω| radians about ω.
template <class T>
LKTRACK_HD Quaternion<T> from_rotation_vector(const Vec3<T>& omega) {
  const T half = norm(omega) / 2;
  return Quaternion<T>::from_parts(std::cos(half), sinc(half) / 2 * omega);
}

template <class T>
LKTRACK_HD Quaternion<T> from_axis_angle(const AxisAngle<T>& rotation) {
  return from_rotation_vector(rotation.angle * rotation.axis);
}

/// With an angle from 0 to π.
template <class T>
LKTRACK_HD AxisAngle<T> to_axis_angle(const Quaternion<T>& q) {
  const T sine = norm(q.imaginary());
  if (sine == 0) return {};
  return {q.imaginary() / (q.w < 0 ? -sine : sine), 2 * std::atan2(sine, std::abs(q.w))};
}

template <class T>
LKTRACK_HD Vec3<T> to_rotation_vector(const Quaternion<T>& q) {
  const AxisAngle<T> rotation = to_axis_angle(q);
  return rotation.angle * rotation.axis;
}

/// The J⁻¹ with log(exp(δ)·exp(ω)) ≈ ω + J⁻¹·δ: I − [ω]ₓ/2 + (1 − (θ/2)·cot(θ/2))/θ²·[ω]ₓ².
template <class T>
LKTRACK_HD Mat3<T> inverse_left_jacobian(const Vec3<T>& omega) {
  const T squared = squared_norm(omega), half = std::sqrt(squared) / 2;
  const T second =
      squared < T(1e-4) ? T(1) / 12 + squared / 720 : (1 - std::cos(half) / sinc(half)) / squared;
  return Mat3<T>::identity() - skew(omega) / T(2) + second * skew(omega) * skew(omega);
}

/// The angle of the rotation that takes a to b, in radians.
template <class T>
LKTRACK_HD T angle_between(const Quaternion<T>& a, const Quaternion<T>& b) {
  return to_axis_angle(b * conjugate(a)).angle;
}

template <class T>
LKTRACK_HD Mat3<T> to_matrix3(const Quaternion<T>& q) {
  const auto [w, x, y, z] = q;
  return {1 - 2 * (y * y + z * z), 2 * (x * y - z * w),     2 * (x * z + y * w),
          2 * (x * y + z * w),     1 - 2 * (x * x + z * z), 2 * (y * z - x * w),
          2 * (x * z - y * w),     2 * (y * z + x * w),     1 - 2 * (x * x + y * y)};
}

template <class T>
LKTRACK_HD Matrix<T, 4, 4> to_matrix4(const Quaternion<T>& q) {
  auto result = Matrix<T, 4, 4>::identity();
  result.set_block(0, 0, to_matrix3(q));
  return result;
}

/// Each candidate is q times four times one of q's components. The largest avoids cancellation near π.
template <class T>
LKTRACK_HD Quaternion<T> from_matrix(const Mat3<T>& m) {
  const T trace = m(0, 0) + m(1, 1) + m(2, 2);
  const T wx = m(2, 1) - m(1, 2), wy = m(0, 2) - m(2, 0), wz = m(1, 0) - m(0, 1);
  const T xy = m(0, 1) + m(1, 0), xz = m(0, 2) + m(2, 0), yz = m(1, 2) + m(2, 1);
  if (trace >= m(0, 0) && trace >= m(1, 1) && trace >= m(2, 2)) {
    return unit(Quaternion<T>{1 + trace, wx, wy, wz});
  }
  if (m(0, 0) >= m(1, 1) && m(0, 0) >= m(2, 2))
    return unit(Quaternion<T>{wx, 1 + 2 * m(0, 0) - trace, xy, xz});
  if (m(1, 1) >= m(2, 2)) return unit(Quaternion<T>{wy, xy, 1 + 2 * m(1, 1) - trace, yz});
  return unit(Quaternion<T>{wz, xz, yz, 1 + 2 * m(2, 2) - trace});
}

template <class T>
LKTRACK_HD Quaternion<T> from_matrix(const Matrix<T, 4, 4>& m) {
  return from_matrix(m.template block<3, 3>(0, 0));
}

/// Constant-speed interpolation along the shorter arc: a at t = 0, b at t = 1.
template <class T>
LKTRACK_HD Quaternion<T> slerp(const Quaternion<T>& a, const Quaternion<T>& b, T t) {
  return a * from_rotation_vector(t * to_rotation_vector(conjugate(a) * b));
}

}  // namespace math
}  // namespace lktrack
