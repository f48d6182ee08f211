#pragma once

#include "core/solution.hpp"

namespace lktrack::io {

/// Half a turn about x. It takes a camera's axes from lktrack's (y down, z forward) to OpenGL's, and back.
inline constexpr SE3d flip_y_and_z{{0, 1, 0, 0}, {}};

/// The camera of a solved frame: its segment's, at the frame's own focal length.
inline Camera camera_at(const Solution& solution, const FramePose& pose) {
  Camera camera = solution.segments.at(pose.segment).calibration.camera;
  camera.fy *= pose.focal / camera.fx;
  camera.fx = pose.focal;
  return camera;
}

}  // namespace lktrack::io
