#pragma once

namespace lktrack::scene {

/// Where a keyframe sees a landmark. The solver reads these as they are.
struct KeyframeObservation {
  int frame = 0;  ///< The keyframe's index in its map, or the frame's in a bundle problem.
  float x = 0;
  float y = 0;
  /// Image velocity (px/s) times the row's share of the readout, from −½ at the top to ½ at the bottom.
  /// A global shutter would have seen (x, y) − readout·slip.
  float slip_x = 0;
  float slip_y = 0;
  int camera = 0;  ///< Of the rig.
};

}  // namespace lktrack::scene
