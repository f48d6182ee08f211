#pragma once

#include <cmath>

#include "math/host_device.hpp"

namespace lktrack {
inline namespace math {

/// A small row-major matrix for host and device code. It is an aggregate that starts as zero.
template <class T, int Rows, int Cols>
struct Matrix {
  using Scalar = T;
  T values[Rows * Cols]{};

  LKTRACK_HD T& operator()(int row, int col) { return values[row * Cols + col]; }
  LKTRACK_HD const T& operator()(int row, int col) const { return values[row * Cols + col]; }
  LKTRACK_HD T& operator[](int index) { return values[index]; }
  LKTRACK_HD const T& operator[](int index) const { return values[index]; }

  LKTRACK_HD static Matrix identity() {
    Matrix result;
    LKTRACK_UNROLL
    for (int i = 0; i < Rows; ++i) result(i, i) = 1;
    return result;
  }

  template <int BlockRows, int BlockCols>
  LKTRACK_HD Matrix<T, BlockRows, BlockCols> block(int row, int col) const {
    Matrix<T, BlockRows, BlockCols> result;
    LKTRACK_UNROLL
    for (int i = 0; i < BlockRows * BlockCols; ++i) {
      result[i] = (*this)(row + i / BlockCols, col + i % BlockCols);
    }
    return result;
  }

  template <int BlockRows, int BlockCols>
  LKTRACK_HD void set_block(int row, int col, const Matrix<T, BlockRows, BlockCols>& source) {
    LKTRACK_UNROLL
    for (int i = 0; i < BlockRows * BlockCols; ++i) {
      (*this)(row + i / BlockCols, col + i % BlockCols) = source[i];
    }
  }

  LKTRACK_HD Matrix& operator+=(const Matrix& other) {
    LKTRACK_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) values[i] += other[i];
    return *this;
  }

  LKTRACK_HD Matrix& operator-=(const Matrix& other) {
    LKTRACK_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) values[i] -= other[i];
    return *this;
  }

  LKTRACK_HD Matrix& operator*=(T factor) {
    LKTRACK_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) values[i] *= factor;
    return *this;
  }

  LKTRACK_HD friend Matrix operator+(Matrix a, const Matrix& b) { return a += b; }
  LKTRACK_HD friend Matrix operator-(Matrix a, const Matrix& b) { return a -= b; }
  LKTRACK_HD friend Matrix operator-(Matrix a) { return a *= T(-1); }
  LKTRACK_HD friend Matrix operator*(Matrix a, T factor) { return a *= factor; }
  LKTRACK_HD friend Matrix operator*(T factor, Matrix a) { return a *= factor; }
  LKTRACK_HD friend Matrix operator/(Matrix a, T divisor) { return a *= T(1) / divisor; }
};

template <class T, int Size>
using Vector = Matrix<T, Size, 1>;
template <class T>
using Vec3 = Vector<T, 3>;
template <class T>
using Mat3 = Matrix<T, 3, 3>;

using Vec2d = Vector<double, 2>;
using Vec3d = Vector<double, 3>;
using Vec6d = Vector<double, 6>;
using Mat3d = Mat3<double>;

template <class T, int Rows, int Inner, int Cols>
LKTRACK_HD Matrix<T, Rows, Cols> operator*(const Matrix<T, Rows, Inner>& a, const Matrix<T, Inner, Cols>& b) {
  Matrix<T, Rows, Cols> result;
  LKTRACK_UNROLL
  for (int row = 0; row < Rows; ++row) {
    LKTRACK_UNROLL
    for (int col = 0; col < Cols; ++col) {
      T sum = a(row, 0) * b(0, col);
      LKTRACK_UNROLL
      for (int k = 1; k < Inner; ++k) sum += a(row, k) * b(k, col);
      result(row, col) = sum;
    }
  }
  return result;
}

template <class T, int Rows, int Cols>
LKTRACK_HD Matrix<T, Cols, Rows> transpose(const Matrix<T, Rows, Cols>& a) {
  Matrix<T, Cols, Rows> result;
  LKTRACK_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LKTRACK_UNROLL
    for (int j = 0; j < Cols; ++j) result(j, i) = a(i, j);
  }
  return result;
}

template <class T, int Rows, int Cols>
LKTRACK_HD T dot(const Matrix<T, Rows, Cols>& a, const Matrix<T, Rows, Cols>& b) {
  T sum = a[0] * b[0];
  LKTRACK_UNROLL
  for (int i = 1; i < Rows * Cols; ++i) sum += a[i] * b[i];
  return sum;
}

template <class T, int Rows, int Cols>
LKTRACK_HD T squared_norm(const Matrix<T, Rows, Cols>& a) {
  return dot(a, a);
}

template <class T, int Rows, int Cols>
LKTRACK_HD T norm(const Matrix<T, Rows, Cols>& a) {
  return std::sqrt(dot(a, a));
}

template <class T, int Size>
LKTRACK_HD Vector<T, Size> normalized(const Vector<T, Size>& a) {
  return a / norm(a);
}

template <class T>
LKTRACK_HD Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The matrix [a]ₓ with [a]ₓ·b = a × b.
template <class T>
LKTRACK_HD Mat3<T> skew(const Vec3<T>& a) {
  return {0, -a[2], a[1], a[2], 0, -a[0], -a[1], a[0], 0};
}

/// In radians, and accurate near 0 and π, where acos is not.
template <class T>
LKTRACK_HD T angle_between(const Vec3<T>& a, const Vec3<T>& b) {
  return std::atan2(norm(cross(a, b)), dot(a, b));
}

/// Solves a·x = b by Cholesky factorisation, reading a's lower triangle. False unless a is positive definite.
template <class T, int Size, int Cols>
LKTRACK_HD bool solve_positive_definite(Matrix<T, Size, Size> a, const Matrix<T, Size, Cols>& b,
                                        Matrix<T, Size, Cols>& x) {
  LKTRACK_UNROLL
  for (int j = 0; j < Size; ++j) {
    for (int k = 0; k < j; ++k) a(j, j) -= a(j, k) * a(j, k);
    if (!(a(j, j) > 0)) return false;
    a(j, j) = 1 / std::sqrt(a(j, j));  // The diagonal holds reciprocals from here on.
    for (int i = j + 1; i < Size; ++i) {
      for (int k = 0; k < j; ++k) a(i, j) -= a(i, k) * a(j, k);
      a(i, j) *= a(j, j);
    }
  }
  x = b;
  for (int col = 0; col < Cols; ++col) {
    LKTRACK_UNROLL
    for (int i = 0; i < Size; ++i) {
      for (int k = 0; k < i; ++k) x(i, col) -= a(i, k) * x(k, col);
      x(i, col) *= a(i, i);
    }
    LKTRACK_UNROLL
    for (int i = Size - 1; i >= 0; --i) {
      for (int k = i + 1; k < Size; ++k) x(i, col) -= a(k, i) * x(k, col);
      x(i, col) *= a(i, i);
    }
  }
  return true;
}

}  // namespace math
}  // namespace lktrack
