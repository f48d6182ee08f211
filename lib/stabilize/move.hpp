#pragma once

#include "math/rotation.hpp"

namespace lktrack::stabilize {

/// A small motion of the camera, (ω, t): a rotation vector, and a translation in units of the scene's
/// typical depth. So t shifts the picture by (t_x, t_y), and shrinks it by t_z.
using Move = Vec6d;

inline constexpr int zoom_axis = 5;

/// R + t·e₃ᵀ, which carries the rays (x, y, 1) of the plane at the typical depth.
inline Mat3d homography_of(const Quaterniond& rotation, const Vec3d& translation) {
  Mat3d h = to_matrix3(rotation);
  for (int row = 0; row < 3; ++row) h(row, 2) += translation[row];
  return h;
}

inline Mat3d homography_of(const Move& move) {
  return homography_of(from_rotation_vector(move.block<3, 1>(0, 0)), move.block<3, 1>(3, 0));
}

/// Its inverse to first order, for a homography of any scale. Shear and squeeze are dropped.
inline Move move_of(const Mat3d& homography) {
  const Mat3d h = homography / ((homography(0, 0) + homography(1, 1)) / 2);
  const double pitch = h(2, 1), yaw = -h(2, 0);
  return {pitch, yaw, (h(1, 0) - h(0, 1)) / 2, h(0, 2) - yaw, h(1, 2) + pitch, h(2, 2) - 1};
}

/// The adjugate, which undoes a homography as its inverse does.
inline Mat3d reversed(const Mat3d& h) {
  Mat3d result;
  for (int i = 0; i < 3; ++i)
    result.set_block(
        0, i, cross(transpose(h.block<1, 3>((i + 1) % 3, 0)), transpose(h.block<1, 3>((i + 2) % 3, 0))));
  return result;
}

inline Vec2d point_of(const Vec3d& ray) {
  return Vec2d{ray[0], ray[1]} / ray[2];
}

}  // namespace lktrack::stabilize
