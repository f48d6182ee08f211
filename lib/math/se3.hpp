#pragma once

#include "math/rotation.hpp"

namespace lktrack {
inline namespace math {

/// The rigid motion x ↦ R·x + t. Name one `a_from_b`, so that a_from_b * b_from_c is a_from_c.
/// Tangent vectors are (ω, τ): rotation first.
template <class T>
struct SE3 {
  Quaternion<T> rotation;  ///< Of unit length.
  Vec3<T> translation;

  /// t = V·τ with V = I + (1 − cos θ)/θ²·[ω]ₓ + (θ − sin θ)/θ³·[ω]ₓ².
  LKTRACK_HD static SE3 exp(const Vector<T, 6>& twist) {
    const Vec3<T> omega = twist.template block<3, 1>(0, 0), tau = twist.template block<3, 1>(3, 0);
    const T squared = squared_norm(omega), angle = std::sqrt(squared);
    const T first = sinc(angle / 2) * sinc(angle / 2) / 2;
    const T second = squared < T(1e-4) ? T(1) / 6 - squared / 120 : (1 - sinc(angle)) / squared;
    const Vec3<T> turned = cross(omega, tau);
    return {from_rotation_vector(omega), tau + first * turned + second * cross(omega, turned)};
  }

  LKTRACK_HD friend Vec3<T> operator*(const SE3& a, const Vec3<T>& point) {
    return rotate_unit(a.rotation, point) + a.translation;
  }
  /// Renormalises, or a long chain of products would drift off the unit sphere.
  LKTRACK_HD friend SE3 operator*(const SE3& a, const SE3& b) {
    return {unit(a.rotation * b.rotation), a * b.translation};
  }
};

using SE3f = SE3<float>;
using SE3d = SE3<double>;

template <class T>
LKTRACK_HD SE3<T> inverse(const SE3<T>& a) {
  return {conjugate(a.rotation), -inverse_rotate_unit(a.rotation, a.translation)};
}

LKTRACK_HD Vec3d centre_of(const SE3d& cam_from_world) {
  return inverse(cam_from_world).translation;
}

/// τ = V⁻¹·t with V⁻¹ = I − [ω]ₓ/2 + (1 − (θ/2)·cot(θ/2))/θ²·[ω]ₓ².
template <class T>
LKTRACK_HD Vector<T, 6> log(const SE3<T>& a) {
  const Vec3<T> omega = to_rotation_vector(a.rotation);
  const T squared = squared_norm(omega), half = std::sqrt(squared) / 2;
  const T second =
      squared < T(1e-4) ? T(1) / 12 + squared / 720 : (1 - std::cos(half) / sinc(half)) / squared;
  const Vec3<T> turned = cross(omega, a.translation);
  Vector<T, 6> twist;
  twist.set_block(0, 0, omega);
  twist.set_block(3, 0, a.translation - turned / T(2) + second * cross(omega, turned));
  return twist;
}

/// The matrix with a·exp(ξ)·a⁻¹ = exp(adjoint(a)·ξ).
template <class T>
LKTRACK_HD Matrix<T, 6, 6> adjoint(const SE3<T>& a) {
  const Mat3<T> rotation = to_matrix3(a.rotation);
  Matrix<T, 6, 6> result;
  result.set_block(0, 0, rotation);
  result.set_block(3, 0, skew(a.translation) * rotation);
  result.set_block(3, 3, rotation);
  return result;
}

template <class T>
LKTRACK_HD Matrix<T, 4, 4> to_matrix4(const SE3<T>& a) {
  Matrix<T, 4, 4> result = to_matrix4(a.rotation);
  result.set_block(0, 3, a.translation);
  return result;
}

}  // namespace math
}  // namespace lktrack
