#pragma once

#include <optional>

#include "camera/rig_camera.hpp"

namespace lktrack {
inline namespace core {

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
  bool refine = false;                    ///< The footage may correct what the user gave.
  bool turntable = false;                 ///< What stands still in the picture is never the scene.
  bool estimates_aspect = false;          ///< The pixels' shape is an unknown too.
  /// The angle across the picture's width, in degrees, if that is how the focal length was given.
  std::optional<double> field_of_view{};
  bool has_chosen_tracks = false;  ///< Where tracks are few, the picture is not to blame.
  bool measures_tracks = false;    ///< Fill in Solution::residuals.
  /// The second camera of a stereo pair, mounted on the first, in metres.
  std::optional<RigCamera> right{};

  /// How much of the camera a solve must leave as it is.
  KnownIntrinsics fixed() const { return refine ? KnownIntrinsics::none : known; }
};

}  // namespace core
}  // namespace lktrack
