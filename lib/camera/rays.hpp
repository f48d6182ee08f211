#pragma once

// Rays in the form that suits a camera: (x, y, 1) for one that looks ahead, and of unit length for a 360°
// one.

#include "camera/bearing.hpp"

namespace lktrack {
inline namespace camera {

/// False where the lens model has no inverse.
inline bool ray_through(const Camera& camera, const Vec2d& pixel, Vec3d& ray) {
  return is_spherical(camera) ? unproject_bearing(camera, pixel, ray) : unproject(camera, pixel, ray);
}

/// The multiple of its ray at which a point in the camera's frame lies.
inline double depth_along_ray(const Camera& camera, const Vec3d& point) {
  return is_spherical(camera) ? norm(point) : point[2];
}

/// Two directions, as columns, in which a step changes the ray and keeps its form to first order.
inline Matrix<double, 3, 2> ray_steps(const Camera& camera, const Vec3d& ray) {
  if (!is_spherical(camera)) return {1, 0, 0, 1, 0, 0};
  const Vec3d u = normalized(cross(ray, std::abs(ray[1]) < 0.7 ? Vec3d{0, 1, 0} : Vec3d{1, 0, 0})),
              v = cross(ray, u);
  return {u[0], v[0], u[1], v[1], u[2], v[2]};
}

/// For a point at a positive depth.
inline Vec2d pixel_of_ray(const Camera& camera, const Vec3d& point) {
  if (!is_spherical(camera)) return project(camera, point);
  Vec2d pixel;
  project_bearing(camera, point, pixel);
  return pixel;
}

/// On a sphere it is measured across the seam too, and in the equator's pixels.
inline double squared_pixel_distance(const Camera& camera, const Vec2d& a, const Vec2d& b) {
  if (!is_spherical(camera)) return squared_norm(a - b);
  return squared_norm(camera.fx * (sphere_point(camera, a).bearing - sphere_point(camera, b).bearing));
}

inline double pixel_distance(const Camera& camera, const Vec2d& a, const Vec2d& b) {
  return std::sqrt(squared_pixel_distance(camera, a, b));
}

}  // namespace camera
}  // namespace lktrack
