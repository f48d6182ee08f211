#pragma once

// Scale and gravity from the accelerometer, given the solved poses.
//
// At knots about 0.1 s apart, the IMU has an unknown position p, velocity v and bias b. Gravity g, the lever
// arm l and each segment's scale s are unknown too. With the orientations R known, neighbouring knots give
//
//   Δv − T·g + (∫R dτ)·b = ∫R·f dτ          the accelerometer
//   Δp − T·(v₀ + v₁)/2   = ∫(T/2 − τ)·R·f dτ    the same, with errors independent of the first
//   (Δp + ΔR·l)/s        = Δc                   the solved centres, where both knots have one
//
// The solved centres are the measurement, and not a factor of s, or their noise would shrink the scale. The
// noise of each kind of equation is estimated with the unknowns, by Helmert's variance components.

#include <map>

#include "slam/inertial/bridges.hpp"

namespace lktrack::slam::inertial {

struct ScaleEstimate {
  double metres = 1;  ///< In a unit of the segment.
  double sigma = 0;   ///< As a share.
};

struct MetricFit {
  Vec3d up;
  double up_sigma = 0;                  ///< In radians.
  std::map<int, ScaleEstimate> scales;  ///< By segment, for those that travel and are not in metres already.
  std::map<int, Vec3d> centres;  ///< By frame, in metres: at least from one end of each bridge to the other.
  bool is_reversed = false;      ///< The log gives the force with the opposite sign.
};

/// Nothing if the log covers too little of the chain.
std::optional<MetricFit> fit_metres(const Solution& solution, const Chain& chain, const MountedImu& imu,
                                    const ImuCalibration& calibration, const Options& options);

}  // namespace lktrack::slam::inertial
