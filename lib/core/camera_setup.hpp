#pragma once

#include <optional>

#include "camera/camera.hpp"

namespace lktrack::inline core {

/// How much of CameraSetup::camera the user gave. The rest is a prior, and is estimated.
enum class KnownIntrinsics { none, focal, all };

/// All that solving needs besides the tracks.
struct CameraSetup {
  Camera camera;
  KnownIntrinsics known = KnownIntrinsics::none;
  bool zoom = false;                      ///< The focal length changes from frame to frame.
  std::optional<double> readout_seconds;  ///< Of a rolling shutter. Estimated if not given.
  bool readout_along_x = false;           ///< The clip was turned by 90°, so the sensor's rows are columns.
  bool readout_reversed = false;          ///< The sensor reads towards −y, or −x.
  bool close_loops = true;                ///< Recognise places. It needs the tracks' descriptors.
};

}  // namespace lktrack::inline core
