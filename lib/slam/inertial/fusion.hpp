#pragma once

#include <functional>

#include "core/camera_setup.hpp"
#include "core/telemetry.hpp"
#include "slam/inertial/options.hpp"

namespace lktrack::slam::inertial {

/// Fits the log to the solved poses, and sets Solution::imu. The gyro then carries the path across short
/// losses, and the accelerometer levels each segment and puts it in metres. What the log cannot give is left
/// as it was, with a warning that starts with `--imu`. `is_cut` takes an index into Solution::frames.
void fuse_imu(Solution& solution, const ImuLog& log, const CameraSetup& setup,
              const std::function<bool(int)>& is_cut, const Options& options = {});

}  // namespace lktrack::slam::inertial
