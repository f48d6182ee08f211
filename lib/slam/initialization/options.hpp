#pragma once

// Choosing the pair of frames and the motion that a map starts from.

#include <cstddef>

#include "math/angles.hpp"

namespace lktrack::slam {

struct InitializationOptions {
  /// A pair needs this many shared tracks.
  int min_start_tracks = 20;
  /// The reference frame moves on when less than this share of its tracks is left.
  double min_shared_share = 0.4;
  /// A pair with this parallax is tried at once. It is in radians of image motion that rotation does not
  /// explain.
  double ample_parallax = 0.04;
  /// This much will do once only `thinning_share` of the tracks are left, or `patient_frames` have passed. A
  /// wider pair is better while it is to be had: over a short baseline, one wrong motion can fit both the
  /// scene and something that moves in it.
  double enough_parallax = 0.012;
  double thinning_share = 0.65;
  int patient_frames = 90;
  /// The quantile of the tracks whose parallax counts.
  double parallax_quantile = 0.5;
  /// Less than this is noise.
  double least_parallax_pixels = 0.6;
  /// A third view tells apart motions that two views cannot.
  int min_frames_apart = 3;
  /// When this many weak pairs wait, the best `pairs_to_settle` of them are tried.
  std::size_t max_waiting_pairs = 8;
  std::size_t pairs_to_settle = 3;

  /// The sample of frames and tracks on which each motion is tried, and how many motions are.
  std::size_t trial_frames = 6;
  std::size_t trial_tracks = 250;
  std::size_t max_trial_motions = 4;
  /// So that a small, richly textured object does not outvote the scene.
  int max_tracks_per_cell = 8;
  /// Motions are compared by this quantile of their tracks' errors. It is low, so that a still background
  /// outvotes whatever moves in front of it.
  double error_quantile = 0.35;
  /// Where rotation leaves less than this, in pixels, translation is not tried.
  double rotation_suffices = 0.15;
  /// Rotation must leave errors this many times those of a motion that translates.
  double parallax_over_noise = 2.5;
  /// A motion in another direction that costs less than this many times the best one makes the pair
  /// ambiguous.
  double rival_cost_ratio = 1.2;
  double rival_direction = to_radians(15);
  /// In pixel units.
  double max_median_error = 2;
  /// A stretch without parallax is tried as a tripod's if its first two frames share this many tracks.
  int min_tracks_for_tripod = 12;
};

struct InitializationStats {
  int pairs_tried = 0;
  int motions_tried = 0;
  int maps_started = 0;
  int tripods_started = 0;
};

}  // namespace lktrack::slam
