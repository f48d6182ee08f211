#pragma once

#include "camera/camera.hpp"
#include "math/se3.hpp"

namespace lktrack {
inline namespace camera {

/// A calibrated camera that is fixed to a moving body.
struct RigCamera {
  Camera camera;
  SE3d cam_from_body;
  double readout = 0;  ///< Of a rolling shutter, in seconds.
};

}  // namespace camera
}  // namespace lktrack
