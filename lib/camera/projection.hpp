#pragma once

// Between rays and pixels, for host and device. A ray (X, Y, Z) has the normalised point (X/Z, Y/Z);
// the lens distorts that point, and fx, fy, cx, cy scale it to a pixel.

#include "camera/camera.hpp"
#include "math/matrix.hpp"

namespace lktrack {
inline namespace camera {

using Mat2d = Matrix<double, 2, 2>;

struct DistortedPoint {
  Vec2d point;
  Mat2d d_point_d_normalised;
  Vec2d d_point_d_k1;
  Vec2d d_point_d_k2;
};

/// p·g(r²) and its Jacobians, from g, dg/d(r²), dg/dk1, and the factor from dg/dk1 to dg/dk2.
LKTRACK_HD DistortedPoint scale_radially(const Vec2d& p, double gain, double d_gain_d_r2, double d_gain_d_k1,
                                         double next_power) {
  const double slope = 2 * d_gain_d_r2, mixed = slope * p[0] * p[1];
  return {gain * p,
          {gain + slope * p[0] * p[0], mixed, mixed, gain + slope * p[1] * p[1]},
          d_gain_d_k1 * p,
          d_gain_d_k1 * next_power * p};
}

/// g = (1 + k1·r² + k2·r⁴ + k3·r⁶)/(1 + k4·r² + k5·r⁴ + k6·r⁶), plus the tangential terms p1 and p2.
LKTRACK_HD DistortedPoint distort_opencv(const double* k, const Vec2d& p) {
  const double x = p[0], y = p[1], r2 = x * x + y * y, p1 = k[2], p2 = k[3];
  const double divisor = 1 / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  const double gain = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) * divisor;
  const double d_above = k[0] + r2 * (2 * k[1] + 3 * r2 * k[4]);
  const double d_below = k[5] + r2 * (2 * k[6] + 3 * r2 * k[7]);
  DistortedPoint result = scale_radially(p, gain, (d_above - gain * d_below) * divisor, r2 * divisor, r2);
  const double mixed = 2 * (p1 * x + p2 * y);
  result.point += {2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y};
  result.d_point_d_normalised += {2 * p1 * y + 6 * p2 * x, mixed, mixed, 6 * p1 * y + 2 * p2 * x};
  return result;
}

/// g = θ·(1 + k1·θ² + k2·θ⁴ + k3·θ⁶ + k4·θ⁸)/r with θ = atan r (Kannala and Brandt).
LKTRACK_HD DistortedPoint distort_fisheye(const double* k, const Vec2d& p) {
  const double r2 = squared_norm(p);
  if (r2 < 1e-10) return scale_radially(p, 1 + (k[0] - 1.0 / 3) * r2, k[0] - 1.0 / 3, r2, r2);
  const double r = std::sqrt(r2), theta = std::atan(r), t2 = theta * theta;
  const double gain = theta * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3])))) / r;
  const double d_radius_d_theta = 1 + t2 * (3 * k[0] + t2 * (5 * k[1] + t2 * (7 * k[2] + t2 * 9 * k[3])));
  return scale_radially(p, gain, (d_radius_d_theta / (1 + r2) - gain) / (2 * r2), theta * t2 / r, t2);
}

LKTRACK_HD DistortedPoint distort(const Camera& camera, const Vec2d& normalised) {
  if (camera.model == CameraModel::opencv) return distort_opencv(camera.distortion, normalised);
  if (camera.model == CameraModel::fisheye) return distort_fisheye(camera.distortion, normalised);
  return {normalised, Mat2d::identity(), {}, {}};
}

/// Within 88° of the axis. Beyond that a pixel means nothing, and a robust loss ignores it.
LKTRACK_HD bool is_in_front(const Vec3d& p) {
  return p[2] > 0 && p[0] * p[0] + p[1] * p[1] < 800 * p[2] * p[2];
}

/// The pixel of a point in the camera's frame, with Z ≠ 0.
LKTRACK_HD Vec2d project(const Camera& camera, const Vec3d& in_camera) {
  const Vec2d p = distort(camera, Vec2d{in_camera[0], in_camera[1]} / in_camera[2]).point;
  return {camera.fx * p[0] + camera.cx, camera.fy * p[1] + camera.cy};
}

/// The ray (x, y, 1) through a pixel, by Newton's method. False where the lens model has no inverse:
/// polynomials fold back outside the field that they were fitted to.
LKTRACK_HD bool unproject(const Camera& camera, const Vec2d& pixel, Vec3d& ray) {
  const Vec2d target{(pixel[0] - camera.cx) / camera.fx, (pixel[1] - camera.cy) / camera.fy};
  Vec2d p = target;
  for (int iteration = 0; iteration < 40; ++iteration) {
    const DistortedPoint distorted = distort(camera, p);
    const Mat2d& j = distorted.d_point_d_normalised;
    const Vec2d miss = target - distorted.point;
    const double determinant = j[0] * j[3] - j[1] * j[2];
    if (!(determinant > 0 && j[0] + j[3] > 0)) {
      p *= 0.8;  // Past the fold: retreat towards the centre.
      continue;
    }
    if (squared_norm(miss) < 1e-22) {
      ray = {p[0], p[1], 1};
      return true;
    }
    p += Vec2d{j[3] * miss[0] - j[1] * miss[1], j[0] * miss[1] - j[2] * miss[0]} / determinant;
  }
  ray = {target[0], target[1], 1};
  return false;
}

}  // namespace camera
}  // namespace lktrack
