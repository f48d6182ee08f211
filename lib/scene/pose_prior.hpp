#pragma once

// What another sensor says about a frame's pose, in the world or relative to another frame.

#include "math/se3.hpp"

namespace lktrack::scene {

/// The reference of a prior that is not between two frames.
inline constexpr int world_reference = -1;

/// A measured pose of a sensor on the body: in the world, or in the same sensor at the frame `reference`.
///
/// If the poses give (R, t) for it, and (R̂, t̂) was measured, the error is e = (log(R·R̂ᵀ), t − t̂), along the
/// reference's axes. The cost is half the loss of eᵀ·information·e.
struct PosePrior {
  int frame = 0;  ///< The keyframe's index in its map, or the frame's in a bundle problem.
  int reference = world_reference;
  SE3d reference_from_sensor;
  /// The inverse covariance of e, and zero for what was not measured. A bundle problem counts in pixels, so
  /// there it is multiplied by the variance of an observation.
  Matrix<double, 6, 6> information;
  SE3d body_from_sensor;  ///< A gyro's mounting, or an antenna's lever arm.
  double loss_scale = 0;  ///< Of a Cauchy loss on the root of eᵀ·information·e. 0 is plain least squares.

  LKTRACK_HD bool is_relative() const { return reference != world_reference; }
  bool measures_position() const { return information(3, 3) + information(4, 4) + information(5, 5) > 0; }
};

/// The information of independent errors about and along each axis. Angles are in radians.
inline Matrix<double, 6, 6> pose_information(const Vec3d& rotation_weights, const Vec3d& position_weights) {
  Matrix<double, 6, 6> information;
  for (int axis = 0; axis < 3; ++axis) {
    information(axis, axis) = rotation_weights[axis];
    information(3 + axis, 3 + axis) = position_weights[axis];
  }
  return information;
}

/// As GPS gives.
inline PosePrior position_prior(int frame, const Vec3d& position, double weight) {
  return {frame, world_reference, {{}, position}, pose_information({}, {weight, weight, weight}), {}};
}

/// As a gyro gives between two frames, or a compass and gravity in the world.
inline PosePrior rotation_prior(int frame, int reference, const Quaterniond& reference_from_sensor,
                                double weight) {
  return {frame, reference, {reference_from_sensor, {}}, pose_information({weight, weight, weight}, {}), {}};
}

}  // namespace lktrack::scene
