#pragma once

#include <optional>

#include "camera/bearing.hpp"
#include "camera/rig_camera.hpp"
#include "geometry/triangulation.hpp"

namespace lktrack::geometry {

/// What a pixel in each camera of a pair says about their point. Distances are in the right camera's pixels.
struct StereoPoint {
  Vec3d bearing;         ///< In the left camera, of unit length.
  double rho = 0;        ///< The inverse distance along it.
  double disparity = 0;  ///< From where a point at infinity would be. It is negative behind the cameras.
  double off_line = 0;   ///< From the epipolar line, with a sign.

  bool fits(double tolerance) const { return std::abs(off_line) < tolerance && disparity > -tolerance; }
};

/// Nothing for a pixel that its lens model does not reach, or that looks along the baseline.
inline std::optional<StereoPoint> stereo_point(const Camera& left, const RigCamera& right,
                                               const Vec2d& in_left, const Vec2d& in_right) {
  Vec3d a, b;
  if (!unproject_bearing(left, in_left, a) || !unproject_bearing(right.camera, in_right, b)) return {};
  const SE3d& mount = right.cam_from_body;
  const InverseDepth depth = triangulate(mount, a, b);
  const Vec3d normal = cross(mount.translation, rotate_unit(mount.rotation, a));
  if (depth.information == 0 || squared_norm(normal) == 0) return {};
  return StereoPoint{a, depth.rho, right.camera.fx * depth.rho * std::sqrt(depth.information),
                     right.camera.fx * dot(normalized(normal), b)};
}

}  // namespace lktrack::geometry
