#pragma once

#include <vector>

#include "follow/flow.hpp"

namespace lktrack::follow {

/// Where the tracks around a point say that it has gone.
struct Prediction {
  Pose pose;
  float support = 0;  ///< From 0, where this is only the background's motion, to 1.
  float spread = 0;   ///< How far the tracks disagree, in pixels.
};

/// The tracks that have moved with one point. They predict its motion, and carry it while it is hidden. The
/// nearest tracks would not do, because those of a hidden point lie on what hides it.
class Companions {
 public:
  /// Fits an affine motion to the companions, and moves the pose by it.
  Prediction predict(const Flow& flow, const Pose& pose) const;
  /// Scores the companions and the nearest other tracks against the point's motion, and keeps the best.
  void update(const Flow& flow, const Pose& before, const Pose& after);

 private:
  struct Companion {
    std::int64_t id = 0;
    Vec2 slip;         ///< A running mean of its motion relative to the point, in pixels a frame.
    float weight = 0;  ///< Falls with slip and with distance.
  };

  std::vector<Companion> companions_;
};

}  // namespace lktrack::follow
