#pragma once

// The last pass over each map: final poses, motion labels and segments.

#include <cstddef>

namespace lktrack::slam {

struct FinalizeOptions {
  /// The frames that go to the solver at once.
  std::size_t frames_per_batch = 256;
  /// A zoom's focal length is smoothed over this many frames on each side.
  int zoom_smoothing_frames = 4;

  /// Any motion passes through rest. Only a pause this long gets a label.
  double min_pause_seconds = 0.5;
  std::size_t min_pause_frames = 5;
  /// In pixel units of image motion: how far a centre may stray and still be tested as fixed, and how far a
  /// static camera may tremble.
  double centre_reach = 2;
  double tremble = 0.25;
  /// A fixed centre may raise a frame's RMS error by this factor, plus an amount in pixels that no tracker
  /// resolves.
  double error_growth = 1.05;
  double unresolved_error = 0.005;
  /// Free centres fit a little better even where the camera stood still, since they let depths soak up noise.
  double pinned_cost_growth = 1.05;

  /// A scrap of a longer clip is too short to check its own pose.
  int min_segment_frames = 5;
  /// A lost frame with fewer tracks than this is lost for want of them.
  std::size_t few_tracks = 20;
  /// A track that misses widely counts as moving, not as an outlier, from this many observations on.
  int min_moving_observations = 8;
  /// A solve is doubtful under this median parallax, and over this noise, in pixel units, for a fixed centre.
  double weak_parallax_deg = 1;
  double max_tripod_noise = 0.45;
  /// Fewer landmarks of known depth than this do not carry the scale through a keyframe.
  int min_landmarks_for_scale = 8;
};

struct FinalizeStats {
  int segments = 0;
  int maps_dropped = 0;
  int poses_rejected = 0;
  int nodal_groups_pinned = 0;
};

}  // namespace lktrack::slam
