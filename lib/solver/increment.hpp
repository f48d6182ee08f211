#pragma once

// The solver's update of a pose by a step (ω, τ): R ← exp(ω)·R and t ← t + τ. This is the decoupled
// update, not the SE(3) exponential, and the Jacobians in reprojection.hpp match it.

#include "math/se3.hpp"

namespace lktrack::solver {

template <class T>
LKTRACK_HD SE3<T> incremented(const SE3<T>& pose, const Vector<T, 6>& step) {
  return {unit(from_rotation_vector(step.template block<3, 1>(0, 0)) * pose.rotation),
          pose.translation + step.template block<3, 1>(3, 0)};
}

/// A pose as twelve values: the rotation matrix by rows, then the translation.
template <class T>
struct MatrixPose {
  Mat3<T> rotation = Mat3<T>::identity();
  Vec3<T> translation;
};

/// The rotation with the same first row direction, whose second row lies in the plane of m's first two.
template <class T>
LKTRACK_HD Mat3<T> gram_schmidt(const Mat3<T>& m) {
  const Vec3<T> x = normalized(Vec3<T>{m[0], m[1], m[2]});
  const Vec3<T> second{m[3], m[4], m[5]};
  const Vec3<T> y = normalized(second - dot(second, x) * x);
  const Vec3<T> z = cross(x, y);
  return {x[0], x[1], x[2], y[0], y[1], y[2], z[0], z[1], z[2]};
}

template <class T>
LKTRACK_HD MatrixPose<T> incremented(const MatrixPose<T>& pose, const Vector<T, 6>& step,
                                     bool orthonormalise) {
  const Mat3<T> turned = to_matrix3(from_rotation_vector(step.template block<3, 1>(0, 0))) * pose.rotation;
  return {orthonormalise ? gram_schmidt(turned) : turned, pose.translation + step.template block<3, 1>(3, 0)};
}

}  // namespace lktrack::solver
