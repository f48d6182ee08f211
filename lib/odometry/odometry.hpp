#pragma once

#include <memory>
#include <optional>

#include "core/solution.hpp"
#include "core/tracks.hpp"
#include "solver/backend.hpp"

namespace lktrack {

/// How much of OdometryOptions::camera the user gave. The rest is a prior, and is estimated.
enum class KnownIntrinsics { none, focal, all };

struct OdometryOptions {
  Camera camera;
  KnownIntrinsics known = KnownIntrinsics::none;
  bool zoom = false;                      ///< The focal length changes from frame to frame.
  std::optional<double> readout_seconds;  ///< Of a rolling shutter. Estimated if not given.
  bool readout_along_x = false;           ///< The clip was turned by 90°, so the sensor's rows are columns.
  bool readout_reversed = false;          ///< The sensor reads towards −y, or −x.
  bool close_loops = true;                ///< Recognise places. It needs the tracks' descriptors.
};

/// Turns the tracks of a clip into its camera path. The same frames and options give the same result.
/// Without close_loops it reads only each frame's number and time and its observations' ids and positions.
class Odometry {
 public:
  Odometry(const OdometryOptions& options, std::shared_ptr<Solver> solver);
  ~Odometry();

  /// Frames come in order, also those without observations.
  void add(const FrameTracks& frame);

  /// Call it once, after the last frame.
  Solution finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lktrack
