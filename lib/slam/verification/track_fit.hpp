#pragma once

// How well each track fits a reconstruction, whether or not the map has a landmark for it.

#include <unordered_map>

#include "slam/reconstruction.hpp"

namespace lktrack::slam {

struct TrackFit {
  int first_frame = 0;
  int last_frame = 0;
  int observations = 0;
  /// The index of the map that poses its first posed frame, or −1 if fewer than two of its frames are posed.
  int map = -1;
  double rmse = 0;  ///< Of the best fixed point that is in front of the camera, in pixels.
  bool is_inlier = false;
  double reach = 0;  ///< How far it gets from its first posed place in the picture, in pixel units.
  std::optional<Vec3d> position;  ///< In the map's coordinates, if parallax measures it.
};

using TrackFits = std::unordered_map<int, TrackFit>;

/// Fits every track of the reconstruction's frames, excluded or not, with the cameras as they are.
TrackFits fit_tracks(const Context& context, const Reconstruction& reconstruction);

}  // namespace lktrack::slam
