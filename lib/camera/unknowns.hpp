#pragma once

// The parameters of a camera that a solve can estimate, and masks that say which of them it may.

#include <cstdint>

#include "camera/camera.hpp"
#include "math/matrix.hpp"

namespace lktrack::inline camera {

/// The intrinsics that can be unknowns, as indices into a Vec6d. fy follows fx in proportion.
/// The first three can also differ from frame to frame.
enum Intrinsic : int { focal_length, radial_k1, radial_k2, principal_x, principal_y, readout_time };

inline constexpr int intrinsic_count = 6;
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

LKTRACK_HD Vec6d intrinsic_values(const Camera& camera, double readout) {
  return {camera.fx, camera.distortion[0], camera.distortion[1], camera.cx, camera.cy, readout};
}

/// `camera` with the focal length, k1, k2 and principal point of `values`.
LKTRACK_HD Camera with_intrinsics(Camera camera, const Vec6d& values) {
  camera.fy *= values[focal_length] / camera.fx;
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

}  // namespace lktrack::inline camera
