#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

#include "math/angles.hpp"

namespace lktrack {
inline namespace camera {

/// `equirectangular` is a 360° picture, whose (x − cx)/fx is the longitude and (y − cy)/fy the latitude.
/// bearing.hpp takes it, and projection.hpp does not.
enum class CameraModel : std::uint8_t { pinhole, opencv, fisheye, equirectangular };

/// In the order of CameraModel.
inline constexpr std::array<std::string_view, 4> camera_model_names = {"pinhole", "opencv", "fisheye",
                                                                       "equirectangular"};

/// Intrinsics in OpenCV's conventions: pixel (0, 0) is the centre of the top-left pixel.
struct Camera {
  CameraModel model = CameraModel::pinhole;
  int width = 0;
  int height = 0;
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
  /// opencv: k1 k2 p1 p2 k3 k4 k5 k6. fisheye: k1 k2 k3 k4. The rest is 0.
  double distortion[8]{};
};

/// A pinhole camera with its principal point in the middle. `pixel_aspect` is a pixel's width over its
/// height.
inline Camera centred_camera(int width, int height, double focal, double pixel_aspect = 1) {
  return {CameraModel::pinhole, width, height, focal, focal * pixel_aspect, (width - 1) / 2.0,
          (height - 1) / 2.0};
}

/// A picture of the whole sphere, whose middle looks along z.
inline Camera equirectangular_camera(int width, int height) {
  return {CameraModel::equirectangular,
          width,
          height,
          width / (2 * std::numbers::pi),
          height / std::numbers::pi,
          (width - 1) / 2.0,
          (height - 1) / 2.0};
}

inline bool is_spherical(const Camera& camera) {
  return camera.model == CameraModel::equirectangular;
}

/// The focal length at which `extent` pixels span `degrees`.
inline double focal_from_fov(double degrees, double extent) {
  return extent / 2 / std::tan(to_radians(degrees) / 2);
}

/// The prior for an unknown camera: 65° across the longer side, as a phone's main lens films.
inline Camera usual_camera(int width, int height, double pixel_aspect = 1) {
  return centred_camera(width, height, focal_from_fov(65, std::fmax(width, height / pixel_aspect)),
                        pixel_aspect);
}

}  // namespace camera
}  // namespace lktrack
