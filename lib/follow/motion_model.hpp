#pragma once

#include "follow/companions.hpp"

namespace lktrack::follow {

/// Where a point should be in the next frame, before its own pixels are looked at.
struct Expectation {
  Pose pose;                ///< The better of the two that follow, by their past errors.
  Prediction carried;       ///< By its companions.
  Vec2 coasted;             ///< By its own velocity and acceleration against the background.
  float error = 0;          ///< What to expect of `pose`, in pixels.
  float drift = 0;          ///< What an unseen step adds to the standard deviation of the position.
  bool is_carried = false;  ///< `pose` is the companions' alone.
};

/// Predicts one point's motion from the tracks around it and from its own past.
class MotionModel {
 public:
  Expectation predict(const Flow& flow, const Pose& pose) const;

  /// Learns from a step that was seen at both ends.
  void observe(const Flow& flow, const Pose& before, const Expectation& expected, const Vec2& seen);
  /// Takes a step that was not seen.
  void coast(const Flow& flow, const Pose& before, const Expectation& expected);
  /// For a point that was found far from where they had carried it.
  void drop_companions() { companions_ = {}; }

  int observed_steps() const { return observed_; }
  /// The running mean of the companions' error, in pixels a frame.
  float carry_error() const { return carry_error_; }
  /// A slower mean, of the better prediction's error.
  float lasting_error() const { return lasting_error_; }

 private:
  Companions companions_;
  Vec2 velocity_, acceleration_;
  float carry_error_ = 0, coast_error_ = 0, lasting_error_ = 0;
  int observed_ = 0, coasted_ = 0;
};

}  // namespace lktrack::follow
