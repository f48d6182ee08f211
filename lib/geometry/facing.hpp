#pragma once

// OpenCV's solvers take points on the plane z = 1. Rays in any direction are turned so that many face it.

#include <array>

#include "math/rotation.hpp"

namespace lktrack::geometry {

/// Turns that bring the z, x and y axes onto z.
inline std::array<Quaterniond, 3> turns_to_axes() {
  return {Quaterniond{}, from_matrix(Mat3d{0, 1, 0, 0, 0, 1, 1, 0, 0}),
          from_matrix(Mat3d{0, 0, 1, 1, 0, 0, 0, 1, 0})};
}

/// Within 65° of the z axis, in front or behind.
inline bool meets_plane_well(const Vec3d& ray) {
  return ray[2] * ray[2] > 0.18 * squared_norm(ray);
}

}  // namespace lktrack::geometry
