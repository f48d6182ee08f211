#pragma once

// Adjusting a map, weighing its landmarks, and bounding its size.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "scene/map.hpp"

namespace lktrack::slam {

struct MappingOptions {
  scene::Tolerances tolerances;
  /// The sorted ids of tracks that the user vouches for. Each always has a landmark of at least full weight.
  std::vector<std::int64_t> trusted_tracks;

  /// The keyframes of the local map, which is adjusted after each new one.
  std::size_t window_size = 7;
  /// What a landmark brings to a local adjustment from keyframes outside it.
  std::size_t fixed_observations_per_landmark = 3;
  /// The whole map is adjusted whenever it has grown by this factor.
  double growth_between_adjustments = 2;
  /// The dense factor that measures intrinsics is affordable up to this many keyframes.
  int max_keyframes_to_measure = 300;

  /// Bounds memory and the cost of a global adjustment.
  std::size_t observation_budget = 250'000;
  /// Whatever the budget, a new keyframe gets this many landmarks, and an old one keeps this many.
  std::size_t min_tracked_landmarks = 250;
  std::size_t min_landmarks_in_keyframe = 100;
  /// Under this count a keyframe keeps even the landmarks that only it has seen.
  std::size_t plenty_of_landmarks = 200;

  /// No tracker is more precise than this, in pixels.
  double min_noise = 0.02;
  /// The errors from which the noise is estimated.
  std::size_t noise_sample = 2000;
  /// How far apart two detections of a corner put their shared point, in pixels.
  double detection_noise = 0.3;
  /// The prior on a track's variance counts as this many residuals of the typical size.
  double prior_residuals = 4;
  /// An error counts as at most this many standard deviations, so that one glitch does not condemn a track.
  double error_cap = 6;
  /// A track whose RMS error is this many standard deviations is an outlier.
  double outlier_sigmas = 3.2;
};

struct MappingStats {
  int local_adjustments = 0;
  int overlapped_adjustments = 0;  ///< The local ones that ran beside the frontend.
  int global_adjustments = 0;
  int iterations = 0;
  int landmarks_culled = 0;
};

}  // namespace lktrack::slam
