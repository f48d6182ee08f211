#pragma once

#include <vector>

#include "camera/rig_camera.hpp"

namespace lktrack::scene {

/// Cameras and their poses on one body.
struct Rig {
  std::vector<RigCamera> cameras;

  /// The same rig, with its first camera as the body. A calibration often takes an IMU for that.
  Rig on_first_camera() const {
    Rig rig = *this;
    for (RigCamera& each : rig.cameras) {
      each.cam_from_body = each.cam_from_body * inverse(cameras.front().cam_from_body);
    }
    return rig;
  }
};

}  // namespace lktrack::scene
