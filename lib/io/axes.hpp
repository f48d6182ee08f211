#pragma once

#include "core/solution.hpp"

namespace lktrack::io {

/// Half a turn about x. It takes a camera's axes from lktrack's (y down, z forward) to OpenGL's, and back.
inline constexpr SE3d flip_y_and_z{{0, 1, 0, 0}, {}};

/// The angles about x, y and z of R = Ry·Rx·Rz, which turns about z first.
inline Vec3d zxy_degrees(const Mat3d& r) {
  const double cos_x = std::hypot(r(1, 0), r(1, 1));
  const bool locked = cos_x < 1e-8;  // Straight up or down: y and z turn about one axis.
  return {to_degrees(std::atan2(-r(1, 2), cos_x)),
          to_degrees(locked ? std::atan2(-r(2, 0), r(0, 0)) : std::atan2(r(0, 2), r(2, 2))),
          locked ? 0 : to_degrees(std::atan2(r(1, 0), r(1, 1)))};
}

/// The camera of a solved frame: its segment's, at the frame's own focal length.
inline Camera camera_at(const Solution& solution, const FramePose& pose) {
  Camera camera = solution.segments.at(pose.segment).calibration.camera;
  camera.fy *= pose.focal / camera.fx;
  camera.fx = pose.focal;
  return camera;
}

}  // namespace lktrack::io
