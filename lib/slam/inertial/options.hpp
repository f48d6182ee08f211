#pragma once

// Fitting an IMU's log to a finished solve. Times are seconds, and angles radians.

#include "math/angles.hpp"

namespace lktrack::slam::inertial {

struct Options {
  /// Rates are compared over steps this long: shorter ones are mostly the solve's noise.
  double rate_seconds = 0.045;
  /// Clocks that were meant to agree are searched this far apart, before the whole log is.
  double near_offset = 0.6;
  /// The gyro fits if it leaves no more than this share of the solved rates' variation unexplained.
  double max_unexplained = 0.4;
  /// Rates that differ by less than this agree, however little the camera turns.
  double quiet_rate = to_radians(2);
  /// No working gyro has a larger bias.
  double max_gyro_bias = 0.25;
  /// The errors of neighbouring steps are correlated, so the gyro's formal sigmas are multiplied by this.
  double gyro_sigma_factor = 3;
  /// A given offset or mounting stands unless the motion shows it to be further out than this.
  double offset_tolerance = 0.004;
  double mounting_tolerance = to_radians(3);
  /// Beyond these sigmas, the motion does not show the offset or the mounting.
  double max_offset_sigma = 0.02;
  double max_mounting_sigma = to_radians(5);

  /// The error of dead reckoning grows with the square of the time, and reaches centimetres after this.
  double max_gap = 2.1;
  /// A gap is not filled if the gyro misses the pose after it by more.
  double max_closing_error = to_radians(5);

  /// The accelerometer is integrated between poses that are this far apart.
  double knot_seconds = 0.095;
  /// The least noise, in Kalibr's units, where no file gives it. The fit finds how much more there is.
  double force_noise = 2e-3;
  double force_walk = 3e-3;
  /// The bias at the start in m/s², the error of gain and axes as a share, and the metres to the camera.
  double force_bias = 0.2;
  double force_gain = 0.01;
  double lever_arm = 0.3;
  /// The solved orientations are taken as exact, so the formal sigmas of scale and gravity are multiplied by
  /// this.
  double force_sigma_factor = 1.4;
  /// The path is in metres if its scale is known to this share, which makes 10% over three sigma.
  double max_scale_sigma = 0.03;
  /// It is levelled if up is known to this.
  double max_up_sigma = to_radians(5);
};

}  // namespace lktrack::slam::inertial
