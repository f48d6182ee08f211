#pragma once

#include <memory>

#include "core/camera_setup.hpp"
#include "core/solution.hpp"
#include "core/tracks.hpp"
#include "solver/backend.hpp"

namespace lktrack::slam {

/// Turns the tracks of a clip into its camera path. The same frames and options give the same result.
/// Without close_loops it reads only each frame's number and time and its observations' ids and positions.
class Odometry {
 public:
  Odometry(const CameraSetup& options, std::shared_ptr<solver::Solver> solver);
  ~Odometry();

  /// Frames come in order, also those without observations.
  void add(const FrameTracks& frame);

  /// Call it once, after the last frame.
  Solution finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lktrack::slam
