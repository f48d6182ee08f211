#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/calibration/formats.hpp"

namespace lktrack::io::calibration {

std::optional<Camera> camera_from_matrix(std::span<const double> matrix) {
  if (matrix.size() != 9 && matrix.size() != 12 && matrix.size() != 16) return {};
  const std::size_t columns = matrix.size() == 9 ? 3 : 4;
  const bool transposed = columns == 3 && matrix[2] == 0 && matrix[5] == 0;
  const auto at = [&](std::size_t row, std::size_t column) {
    return transposed ? matrix[column * columns + row] : matrix[row * columns + column];
  };
  if (at(1, 0) != 0 || at(2, 0) != 0 || at(2, 1) != 0 || at(2, 2) != 1 || at(0, 0) == 1) return {};
  // Fitting leaves a trace of skew, which moves no pixel noticeably.
  if (std::abs(at(0, 1)) > 2e-3 * std::abs(at(0, 0))) {
    throw Invalid(
        fmt::format("has a skew of {}, which lktrack does not model; calibrate without skew", at(0, 1)));
  }
  return Camera{.fx = at(0, 0), .fy = at(1, 1), .cx = at(0, 2), .cy = at(1, 2)};
}

void set_distortion(Camera& camera, std::span<const double> coefficients, bool fisheye) {
  if (!std::ranges::all_of(coefficients, [](double value) { return std::isfinite(value); })) {
    throw Invalid("has a distortion coefficient that is not a number");
  }
  while (!coefficients.empty() && coefficients.back() == 0)
    coefficients = coefficients.first(coefficients.size() - 1);
  if (fisheye && coefficients.size() > 4) throw Invalid("has more than the 4 coefficients of a fisheye lens");
  if (coefficients.size() > std::size(camera.distortion)) {
    throw Invalid(
        "has thin-prism or tilt coefficients, which lktrack does not model; calibrate with at most 8");
  }
  camera.model = fisheye                ? CameraModel::fisheye
                 : coefficients.empty() ? CameraModel::pinhole
                                        : CameraModel::opencv;
  std::ranges::copy(coefficients, camera.distortion);
}

SE3d pose_from_parts(std::span<const double> rotation, std::span<const double> translation) {
  const auto is_usable = [](double value) { return std::abs(value) < 1e8; };
  if ((rotation.size() != 3 && rotation.size() != 9) || translation.size() != 3 ||
      !std::ranges::all_of(rotation, is_usable) || !std::ranges::all_of(translation, is_usable))
    throw Invalid("has a camera pose that is not a rotation and three numbers");
  const Vec3d shift{translation[0], translation[1], translation[2]};
  if (rotation.size() == 3)
    return {from_rotation_vector(Vec3d{rotation[0], rotation[1], rotation[2]}), shift};
  Mat3d matrix;
  std::ranges::copy(rotation, matrix.values);
  const auto row = [&](int i) { return transpose(matrix.block<1, 3>(i, 0)); };
  const Mat3d excess = matrix * transpose(matrix) - Mat3d::identity();
  if (std::ranges::any_of(excess.values, [](double value) { return std::abs(value) > 5e-3; }) ||
      dot(cross(row(0), row(1)), row(2)) < 0)
    throw Invalid("has a camera pose whose matrix is not a rotation");
  return {unit(from_matrix(matrix)), shift};
}

Vec3d projection_offset(std::span<const double> matrix) {
  const std::optional<Camera> camera = matrix.size() == 12 ? camera_from_matrix(matrix) : std::nullopt;
  if (!camera) throw Invalid("has a projection matrix that is not [fx 0 cx tx; 0 fy cy ty; 0 0 1 tz]");
  const double z = matrix[11];
  return {(matrix[3] - camera->cx * z) / camera->fx, (matrix[7] - camera->cy * z) / camera->fy, z};
}

void set_size(Camera& camera, double width, double height) {
  for (const double side : {width, height}) {
    if (!(side >= 1 && side <= 1e6) || side != std::floor(side)) {
      throw Invalid(fmt::format("has the impossible image size {}x{}", width, height));
    }
  }
  camera.width = static_cast<int>(width);
  camera.height = static_cast<int>(height);
}

}  // namespace lktrack::io::calibration
