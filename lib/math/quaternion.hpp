#pragma once

#include <cmath>

#include "math/matrix.hpp"

namespace lktrack {
inline namespace math {

/// Hamilton's quaternion w + xi + yj + zk. It starts as 1, the identity rotation.
template <class T>
struct Quaternion {
  T w = 1;
  T x = 0;
  T y = 0;
  T z = 0;

  LKTRACK_HD static Quaternion from_parts(T real, const Vec3<T>& v) { return {real, v[0], v[1], v[2]}; }
  LKTRACK_HD Vec3<T> imaginary() const { return {x, y, z}; }

  LKTRACK_HD friend Quaternion operator+(const Quaternion& a, const Quaternion& b) {
    return {a.w + b.w, a.x + b.x, a.y + b.y, a.z + b.z};
  }
  LKTRACK_HD friend Quaternion operator-(const Quaternion& a) { return {-a.w, -a.x, -a.y, -a.z}; }
  LKTRACK_HD friend Quaternion operator-(const Quaternion& a, const Quaternion& b) { return a + -b; }
  LKTRACK_HD friend Quaternion operator*(const Quaternion& a, const Quaternion& b) {
    return {a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z, a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x, a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w};
  }
  /// Right division, a·b⁻¹.
  LKTRACK_HD friend Quaternion operator/(const Quaternion& a, const Quaternion& b) {
    return a * reciprocal(b);
  }

  // A scalar s stands for the real quaternion s + 0i + 0j + 0k.
  LKTRACK_HD friend Quaternion operator+(const Quaternion& a, T s) { return {a.w + s, a.x, a.y, a.z}; }
  LKTRACK_HD friend Quaternion operator+(T s, const Quaternion& a) { return a + s; }
  LKTRACK_HD friend Quaternion operator-(const Quaternion& a, T s) { return a + -s; }
  LKTRACK_HD friend Quaternion operator-(T s, const Quaternion& a) { return -a + s; }
  LKTRACK_HD friend Quaternion operator*(const Quaternion& a, T s) {
    return {a.w * s, a.x * s, a.y * s, a.z * s};
  }
  LKTRACK_HD friend Quaternion operator*(T s, const Quaternion& a) { return a * s; }
  LKTRACK_HD friend Quaternion operator/(const Quaternion& a, T s) { return a * (1 / s); }
  LKTRACK_HD friend Quaternion operator/(T s, const Quaternion& a) { return s * reciprocal(a); }

  template <class Other>
  LKTRACK_HD Quaternion& operator+=(const Other& other) {
    return *this = *this + other;
  }
  template <class Other>
  LKTRACK_HD Quaternion& operator-=(const Other& other) {
    return *this = *this - other;
  }
  template <class Other>
  LKTRACK_HD Quaternion& operator*=(const Other& other) {
    return *this = *this * other;
  }
  template <class Other>
  LKTRACK_HD Quaternion& operator/=(const Other& other) {
    return *this = *this / other;
  }
};

using Quaternionf = Quaternion<float>;
using Quaterniond = Quaternion<double>;

/// a·s + c, with one rounding a component.
template <class T>
LKTRACK_HD Quaternion<T> fma(const Quaternion<T>& a, T s, const Quaternion<T>& c) {
  return {std::fma(a.w, s, c.w), std::fma(a.x, s, c.x), std::fma(a.y, s, c.y), std::fma(a.z, s, c.z)};
}

/// a·b + c, as one fused step for each component of b.
template <class T>
LKTRACK_HD Quaternion<T> fma(const Quaternion<T>& a, const Quaternion<T>& b, const Quaternion<T>& c) {
  const Quaternion<T> ai{-a.x, a.w, a.z, -a.y};
  const Quaternion<T> aj{-a.y, -a.z, a.w, a.x};
  const Quaternion<T> ak{-a.z, a.y, -a.x, a.w};
  return fma(ak, b.z, fma(aj, b.y, fma(ai, b.x, fma(a, b.w, c))));
}

template <class T>
LKTRACK_HD T dot(const Quaternion<T>& a, const Quaternion<T>& b) {
  return a.w * b.w + a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
LKTRACK_HD Quaternion<T> conjugate(const Quaternion<T>& q) {
  return {q.w, -q.x, -q.y, -q.z};
}

template <class T>
LKTRACK_HD T squared_length(const Quaternion<T>& q) {
  return dot(q, q);
}

template <class T>
LKTRACK_HD T length(const Quaternion<T>& q) {
  return std::sqrt(squared_length(q));
}

template <class T>
LKTRACK_HD Quaternion<T> reciprocal(const Quaternion<T>& q) {
  return conjugate(q) / squared_length(q);
}

template <class T>
LKTRACK_HD Quaternion<T> unit(const Quaternion<T>& q) {
  return q / length(q);
}

/// sin(a)/a. Below the threshold the series is exact in double precision.
template <class T>
LKTRACK_HD T sinc(T a) {
  return a * a < T(1e-8) ? 1 - a * a / 6 : std::sin(a) / a;
}

/// e^w·(cos|v| + v·sin|v|/|v|).
template <class T>
LKTRACK_HD Quaternion<T> exp(const Quaternion<T>& q) {
  const T angle = norm(q.imaginary());
  return std::exp(q.w) * Quaternion<T>::from_parts(std::cos(angle), sinc(angle) * q.imaginary());
}

/// ln|q| + v/|v|·atan2(|v|, w). A negative real number has no preferred axis and takes i.
template <class T>
LKTRACK_HD Quaternion<T> log(const Quaternion<T>& q) {
  const T sine = norm(q.imaginary());
  const T angle = std::atan2(sine, q.w);
  const Vec3<T> axis = sine > 0 ? q.imaginary() / sine : Vec3<T>{1, 0, 0};
  return Quaternion<T>::from_parts(std::log(length(q)), angle * axis);
}

/// q·v·q⁻¹ for a unit q, in 15 multiplications: v + w·t + u × t with t = 2·u × v.
template <class T>
LKTRACK_HD Vec3<T> rotate_unit(const Quaternion<T>& q, const Vec3<T>& v) {
  const Vec3<T> half = cross(q.imaginary(), v);
  const Vec3<T> t = half + half;
  return v + q.w * t + cross(q.imaginary(), t);
}

/// q·v·q⁻¹ for any q but zero.
template <class T>
LKTRACK_HD Vec3<T> rotate(const Quaternion<T>& q, const Vec3<T>& v) {
  const Vec3<T> t = cross(q.imaginary(), v) * (2 / squared_length(q));
  return v + q.w * t + cross(q.imaginary(), t);
}

template <class T>
LKTRACK_HD Vec3<T> inverse_rotate_unit(const Quaternion<T>& q, const Vec3<T>& v) {
  return rotate_unit(conjugate(q), v);
}

template <class T>
LKTRACK_HD Vec3<T> inverse_rotate(const Quaternion<T>& q, const Vec3<T>& v) {
  return rotate(conjugate(q), v);
}

}  // namespace math
}  // namespace lktrack
