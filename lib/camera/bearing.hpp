#pragma once

// Between pixels and bearings in any direction, for host and device. projection.hpp goes through the plane
// z = 1, which ends at 90° from the axis. A fisheye can see past that, and a 360° camera sees everything.

#include <numbers>

#include "camera/projection.hpp"

namespace lktrack {
inline namespace camera {

/// The direction of an equirectangular pixel, and the unit tangents along which its x and y rise.
struct SpherePoint {
  Vec3d bearing, east, south;
};

LKTRACK_HD_CALLED SpherePoint sphere_point(double longitude, double latitude) {
  const double sin_lon = std::sin(longitude), cos_lon = std::cos(longitude);
  const double sin_lat = std::sin(latitude), cos_lat = std::cos(latitude);
  return {{cos_lat * sin_lon, sin_lat, cos_lat * cos_lon},
          {cos_lon, 0, -sin_lon},
          {-sin_lat * sin_lon, cos_lat, -sin_lat * cos_lon}};
}

LKTRACK_HD SpherePoint sphere_point(const Camera& camera, const Vec2d& pixel) {
  return sphere_point((pixel[0] - camera.cx) / camera.fx, (pixel[1] - camera.cy) / camera.fy);
}

/// A fisheye's image radius at the angle θ from its axis, in focal lengths, and the derivative by θ.
struct FisheyeRadius {
  double value, slope;
};

LKTRACK_HD FisheyeRadius fisheye_radius(const double* k, double theta) {
  const double t2 = theta * theta;
  return {theta * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3])))),
          1 + t2 * (3 * k[0] + t2 * (5 * k[1] + t2 * (7 * k[2] + t2 * 9 * k[3])))};
}

/// Where a lens puts a ray, before fx, fy, cx and cy scale that to a pixel.
struct DistortedRay {
  bool is_seen = false;  ///< If not, the pixel means nothing.
  Vec2d point;
  Matrix<double, 2, 3> d_point_d_ray;
  Vec2d d_point_d_k1;
  Vec2d d_point_d_k2;
};

/// radius(θ)·(x, y)/r with r = |(x, y)| > 0 and θ = atan2(r, z). It ends where the polynomial folds back, and
/// 5° short of straight behind, which is a whole circle in the image.
LKTRACK_HD DistortedRay distort_fisheye_ray(const double* k, const Vec3d& ray) {
  constexpr double max_theta = 3.054;
  const double r = std::sqrt(ray[0] * ray[0] + ray[1] * ray[1]), theta = std::atan2(r, ray[2]);
  const Vec2d outward{ray[0] / r, ray[1] / r}, around{-outward[1], outward[0]};
  const FisheyeRadius radius = fisheye_radius(k, theta);
  const Vec3d d_theta_d_ray = Vec3d{ray[2] * outward[0], ray[2] * outward[1], -r} / squared_norm(ray);
  const Vec3d d_azimuth_d_ray = Vec3d{around[0], around[1], 0} / r;
  const double cube = theta * theta * theta;
  return {
      theta < max_theta && radius.slope > 0 && radius.value > 0, radius.value * outward,
      radius.slope * outward * transpose(d_theta_d_ray) + radius.value * around * transpose(d_azimuth_d_ray),
      cube * outward, cube * theta * theta * outward};
}

/// For every model but the equirectangular one. The ray may have any length.
LKTRACK_HD DistortedRay distort_ray(const Camera& camera, const Vec3d& ray) {
  const bool is_off_axis = ray[0] * ray[0] + ray[1] * ray[1] > 1e-6 * ray[2] * ray[2];
  if (camera.model == CameraModel::fisheye && is_off_axis) return distort_fisheye_ray(camera.distortion, ray);
  const double inverse_z = 1 / ray[2];
  const Vec2d normalised{ray[0] * inverse_z, ray[1] * inverse_z};
  const DistortedPoint lens = distort(camera, normalised);
  const Matrix<double, 2, 3> d_normalised_d_ray{inverse_z, 0,         -normalised[0] * inverse_z,
                                                0,         inverse_z, -normalised[1] * inverse_z};
  return {is_in_front(ray), lens.point, lens.d_point_d_normalised * d_normalised_d_ray, lens.d_point_d_k1,
          lens.d_point_d_k2};
}

/// The pixel of a direction of any length. False if the lens model does not reach it.
LKTRACK_HD bool project_bearing(const Camera& camera, const Vec3d& bearing, Vec2d& pixel) {
  DistortedRay lens;
  if (camera.model == CameraModel::equirectangular) {
    const double level = std::sqrt(bearing[0] * bearing[0] + bearing[2] * bearing[2]);
    lens.point = {std::atan2(bearing[0], bearing[2]), std::atan2(bearing[1], level)};
    lens.is_seen = true;
  } else {
    lens = distort_ray(camera, bearing);
  }
  pixel = {camera.fx * lens.point[0] + camera.cx, camera.fy * lens.point[1] + camera.cy};
  return lens.is_seen;
}

/// The unit bearing of a pixel. False where the lens model has no inverse.
LKTRACK_HD bool unproject_bearing(const Camera& camera, const Vec2d& pixel, Vec3d& bearing) {
  if (camera.model == CameraModel::equirectangular) {
    bearing = sphere_point(camera, pixel).bearing;
    return true;
  }
  const Vec2d point{(pixel[0] - camera.cx) / camera.fx, (pixel[1] - camera.cy) / camera.fy};
  const double target = norm(point);
  if (camera.model != CameraModel::fisheye || target == 0) {
    const bool is_found = unproject(camera, pixel, bearing);
    bearing = normalized(bearing);
    return is_found;
  }
  constexpr double half_turn = std::numbers::pi;
  double theta = target;
  for (int iteration = 0; iteration < 40; ++iteration) {
    const FisheyeRadius radius = fisheye_radius(camera.distortion, theta);
    if (!(radius.slope > 0 && theta > 0 && theta < half_turn)) {
      theta = 0.8 * std::fmin(std::abs(theta), half_turn);  // Past the fold: retreat towards the centre.
    } else if (std::abs(target - radius.value) < 1e-11) {
      const Vec2d sideways = std::sin(theta) / target * point;
      bearing = {sideways[0], sideways[1], std::cos(theta)};
      return true;
    } else {
      theta += (target - radius.value) / radius.slope;
    }
  }
  bearing = normalized(Vec3d{point[0], point[1], 1});
  return false;
}

}  // namespace camera
}  // namespace lktrack
