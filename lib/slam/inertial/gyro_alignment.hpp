#pragma once

// The clock offset, the mounting and the gyro's bias, from matching the gyro's rates with the solved ones:
//
//   ω_camera(t) = M·(ω_gyro(t + offset) − bias)
//
// For a given offset that is Wahba's problem, which has a closed form. So only the offset is searched.

#include "slam/inertial/imu_signal.hpp"
#include "slam/inertial/options.hpp"

namespace lktrack::slam::inertial {

struct GyroAlignment {
  MountedImu imu;
  ImuFit fit;
  std::vector<bool> agrees;  ///< By segment.
};

/// The log's rates are in degrees, going by how they compare with the solved ones.
struct RatesInDegrees : std::exception {};

/// Nothing, with a warning that says why, if the log cannot be fitted. Throws RatesInDegrees.
std::optional<GyroAlignment> align_gyro(const Solution& solution, const ImuLog& log, const ImuSignal& signal,
                                        const Stabiliser& stabiliser, const Options& options,
                                        std::vector<std::string>& warnings);

}  // namespace lktrack::slam::inertial
