#pragma once

#include <span>

#include "core/telemetry.hpp"

namespace lktrack::slam::inertial {

/// An IMU's samples as functions of time: linear between samples, and constant past the ends.
class ImuSignal {
 public:
  /// Needs two samples.
  explicit ImuSignal(std::span<const ImuSample> samples);

  double first_time() const { return samples_.front().time; }
  double last_time() const { return samples_.back().time; }
  /// Whether the log runs from `start` to `end` without a dropout.
  bool covers(double start, double end) const;
  /// The mean rate and force.
  ImuSample mean(double start, double end) const;

 private:
  std::size_t interval_at(double time) const;
  ImuSample integral_to(double time) const;

  std::span<const ImuSample> samples_;
  std::vector<ImuSample> integrals_;
  std::vector<int> dropouts_before_;
  double period_ = 0;
};

/// Takes a stabiliser's turns out of the solved orientations, which gives those of the camera's body.
class Stabiliser {
 public:
  Stabiliser() = default;
  Stabiliser(std::span<const StabiliserTurn> turns, const Quaterniond& upright_from_stored)
      : turns_(turns), upright_from_stored_(upright_from_stored) {}

  bool is_active() const { return !turns_.empty(); }
  Quaterniond image_from_body(double time) const;
  Quaterniond world_from_body(const FramePose& pose) const {
    return pose.world_from_camera.rotation * image_from_body(pose.time);
  }

 private:
  std::span<const StabiliserTurn> turns_;
  Quaterniond upright_from_stored_;
};

/// What an accelerometer felt over a time T, in the world's axes. R(τ) turns the body into the world.
struct Preintegral {
  Vec3d velocity;  ///< ∫ R·f dτ
  Vec3d moment;  ///< ∫ (T/2 − τ)·R·f dτ: the way travelled, less T times the mean of the ends' velocities.
  Mat3d d_velocity_d_force;  ///< ∫ R dτ
  Quaterniond world_from_end;
};

/// The signal on the video's clock, in the axes of the camera's body, and without the gyro's bias.
struct MountedImu {
  const ImuSignal* signal = nullptr;
  Stabiliser stabiliser;
  double shift = 0;     ///< The log's time minus the video's.
  Mat3d body_from_log;  ///< Orthogonal, and a reflection for a log with left-handed axes.
  Vec3d gyro_bias;      ///< In the log's axes.

  bool covers(double start, double end) const { return signal->covers(start + shift, end + shift); }
  Preintegral preintegrate(const Quaterniond& world_from_start, double start, double end) const;
  /// From the picture's axes at `end` to those at `start`.
  Quaterniond turn(double start, double end) const;
};

}  // namespace lktrack::slam::inertial
