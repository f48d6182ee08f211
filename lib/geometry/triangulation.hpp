#pragma once

#include "math/se3.hpp"

namespace lktrack::geometry {

struct InverseDepth {
  double rho = 0;
  double information = 0;  ///< 1/variance under one radian of noise. 0 without a baseline.
};

/// The ρ for which ray_a/ρ, a point in camera a, lies nearest to camera b's ray: the least-squares solution
/// of b × (R·a + ρ·t) = 0.
inline InverseDepth triangulate(const SE3d& b_from_a, const Vec3d& ray_a, const Vec3d& ray_b) {
  const Vec3d b = normalized(ray_b);
  const Vec3d by_rho = cross(b, b_from_a.translation);
  const double information = squared_norm(by_rho);
  if (!(information > 0)) return {};
  return {-dot(by_rho, cross(b, rotate_unit(b_from_a.rotation, ray_a))) / information, information};
}

}  // namespace lktrack::geometry
