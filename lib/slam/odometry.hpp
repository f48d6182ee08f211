#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "core/camera_setup.hpp"
#include "core/solution.hpp"
#include "core/tracks.hpp"
#include "scene/frame_store.hpp"
#include "slam/options.hpp"
#include "solver/backend.hpp"

namespace lktrack {
inline namespace core {
struct Telemetry;
}
}  // namespace lktrack

namespace lktrack::slam {

/// Takes the story of a solve, a line at a time, on the thread that solves.
using Log = std::function<void(std::string_view)>;

/// Turns the tracks of a clip into its camera path. The same frames and options give the same result.
/// Without close_loops it reads only each frame's number and time and its observations' ids and positions.
class Odometry {
 public:
  Odometry(const CameraSetup& setup, std::shared_ptr<solver::Solver> solver, Log log = {},
           const Options& options = {});
  ~Odometry();

  /// Frames come in order, also those without observations.
  void add(const FrameTracks& frame);

  /// Call it once, after the last frame. `telemetry` is what an IMU and GPS recorded meanwhile.
  Solution finish(const Telemetry* telemetry = nullptr);

  const Stats& stats() const;

  /// The map that the camera is being tracked in, or null, and the frames that it refers to.
  const scene::Map* tracked_map() const;
  const scene::FrameStore& frames() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lktrack::slam
