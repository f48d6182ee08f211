#pragma once

// The parameters of a camera that a solve can estimate, and masks that say which of them it may.

#include <cstdint>

#include "camera/camera.hpp"
#include "math/matrix.hpp"

namespace lktrack {
inline namespace camera {

/// The intrinsics that can be unknowns, as indices into an IntrinsicVector. The focal length is fx, and
/// the pixel aspect is fy/fx. The first three can also differ from frame to frame.
enum Intrinsic : int {
  focal_length,
  radial_k1,
  radial_k2,
  principal_x,
  principal_y,
  readout_time,
  pixel_aspect
};

inline constexpr int intrinsic_count = 7;
using IntrinsicVector = Vector<double, intrinsic_count>;
using IntrinsicMatrix = Matrix<double, intrinsic_count, intrinsic_count>;

inline constexpr int pose_size = 6;
inline constexpr int lens_size = 3;

/// Bit i of a mask frees unknown i. A frame's unknowns are (ω, τ, lens).
using FreeMask = std::uint32_t;
inline constexpr FreeMask free_rotation = 0007;
inline constexpr FreeMask free_translation = 0070;
inline constexpr FreeMask free_pose = free_rotation | free_translation;
inline constexpr FreeMask free_own_focal = 0100;
inline constexpr FreeMask free_own_lens = 0700;

LKTRACK_HD constexpr FreeMask bit(int unknown) {
  return FreeMask{1} << unknown;
}

LKTRACK_HD IntrinsicVector intrinsic_values(const Camera& camera, double readout) {
  return {camera.fx, camera.distortion[0], camera.distortion[1], camera.cx, camera.cy,
          readout,   camera.fy / camera.fx};
}

/// `camera` with the focal length, k1, k2, principal point and pixel aspect of `values`.
LKTRACK_HD Camera with_intrinsics(Camera camera, const IntrinsicVector& values) {
  // As two ratios, each of which is exactly 1 for a value that has not changed.
  camera.fy *= values[pixel_aspect] / (camera.fy / camera.fx) * (values[focal_length] / camera.fx);
  camera.fx = values[focal_length];
  camera.distortion[0] = values[radial_k1];
  camera.distortion[1] = values[radial_k2];
  camera.cx = values[principal_x];
  camera.cy = values[principal_y];
  return camera;
}

LKTRACK_HD Camera with_focal(Camera camera, double focal) {
  camera.fy *= focal / camera.fx;
  camera.fx = focal;
  return camera;
}

}  // namespace camera
}  // namespace lktrack
