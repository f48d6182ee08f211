#pragma once

// What an IMU and a GPS receiver on a camera would record. The world's y points down, and z is north.

#include "core/telemetry.hpp"
#include "math/angles.hpp"
#include "renderer/clip.hpp"
#include "renderer/random.hpp"

namespace lktrack::render {

inline Vec3d normal_vector(Random& random) {
  return {random.nearly_normal(), random.nearly_normal(), random.nearly_normal()};
}

/// The defaults are those of a phone's.
struct ImuModel {
  SE3d camera_from_imu{from_rotation_vector(Vec3d{0.1, -0.05, 1.6}), {0.05, -0.02, 0.03}};
  double offset = 0;  ///< Its time minus the video's.
  double rate = 200;
  Vec3d gyro_bias{0.01, -0.02, 0.015};
  Vec3d force_bias{0.05, -0.04, 0.06};
  double rate_noise = 2e-4;   ///< In rad/s/√Hz.
  double force_noise = 2e-3;  ///< In m/s²/√Hz.
};

/// From `first` to `last` on the video's clock.
inline std::vector<ImuSample> record_imu(const CameraPath& path, const ImuModel& model, double first,
                                         double last, std::uint32_t seed) {
  constexpr double step = 1e-3;
  Random random(seed);
  std::vector<ImuSample> samples;
  for (int i = 0; first + i / model.rate <= last; ++i) {
    const double time = first + i / model.rate;
    const SE3d before = path(time - step) * model.camera_from_imu, now = path(time) * model.camera_from_imu,
               after = path(time + step) * model.camera_from_imu;
    const Vec3d rate = to_rotation_vector(conjugate(before.rotation) * after.rotation) / (2 * step);
    const Vec3d acceleration =
        (before.translation - 2.0 * now.translation + after.translation) / (step * step);
    const Vec3d force = inverse_rotate_unit(now.rotation, acceleration - Vec3d{0, standard_gravity, 0});
    samples.push_back(
        {time + model.offset,
         rate + model.gyro_bias + model.rate_noise * std::sqrt(model.rate) * normal_vector(random),
         force + model.force_bias + model.force_noise * std::sqrt(model.rate) * normal_vector(random)});
  }
  return samples;
}

struct GpsModel {
  Geodetic origin{46.5, 7.25, 800};
  double offset = 0;  ///< Its time minus the video's.
  double rate = 10;
  double noise = 2;  ///< In metres along each axis, and independent from fix to fix.
};

inline Vec3d east_north_up(const Vec3d& point) {
  return {point[0], point[2], -point[1]};
}

/// By the ellipsoid's two radii of curvature, which is good to a centimetre within 200 m.
inline Geodetic place_of(const Geodetic& origin, const Vec3d& local) {
  constexpr double equator = 6378137, eccentricity_squared = 6.69437999014e-3;
  const double latitude = to_radians(origin.latitude),
               w = 1 - eccentricity_squared * std::pow(std::sin(latitude), 2);
  const double across = equator / std::sqrt(w), along = across * (1 - eccentricity_squared) / w;
  return {origin.latitude + to_degrees(local[1] / (along + origin.height)),
          origin.longitude + to_degrees(local[0] / ((across + origin.height) * std::cos(latitude))),
          origin.height + local[2]};
}

inline std::vector<GpsFix> record_gps(const CameraPath& path, const GpsModel& model, double first,
                                      double last, std::uint32_t seed) {
  Random random(seed);
  std::vector<GpsFix> fixes;
  for (int i = 0; first + i / model.rate <= last; ++i) {
    const double time = first + i / model.rate;
    fixes.push_back({time + model.offset, place_of(model.origin, east_north_up(path(time).translation) +
                                                                     model.noise * normal_vector(random))});
  }
  return fixes;
}

}  // namespace lktrack::render
