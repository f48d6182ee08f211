#pragma once

// Recognising places, closing loops and merging maps.

#include <cstddef>

namespace lktrack::slam {

struct LoopClosingOptions {
  /// Hamming distances, of 256 bits, for a match by descriptor alone and for one near its predicted position.
  /// Unrelated corners differ in about 128.
  int max_descriptor_distance = 56;
  int max_guided_distance = 64;
  /// The corners of a frame that are looked up in the descriptor index.
  std::size_t descriptor_queries = 300;
  /// Keyframes that share fewer tracks with the present one are a place left behind.
  int min_covisible_tracks = 5;
  /// Beyond this change, as view_change measures it, two views have little in common.
  double max_view_change = 0.8;

  /// A place is a keyframe with this many neighbours on each side.
  int keyframe_neighbourhood = 3;
  /// The matches by descriptor alone that make a keyframe a candidate.
  int min_votes = 8;
  /// The inliers that a recognition needs with a predicted pose, and without one.
  std::size_t min_near_matches = 15;
  std::size_t min_certain_matches = 30;
  /// Matches must turn up in this share of the frame's parts that have tracks. A poster or a pattern that
  /// hangs in two places fills less.
  double min_coverage = 0.35;
  /// A view is known when this share of its landmarks is found again from long ago.
  double known_view_share = 0.25;

  /// In pixel units: how far drift may have moved a landmark that is still found by its position, and how far
  /// before the map has to bend.
  double search_radius = 10;
  double max_drift_without_closing = 4;
  /// A path drifts by at most this many times the angle of its noise, as a share of its length.
  double drift_per_noise = 300;
  /// The corners with a depth in both maps that fix the scale between them.
  std::size_t min_depth_ratios = 8;
  /// The reobservations between two keyframes that make an edge of the pose graph.
  int min_reobservations_for_edge = 6;
  /// A reobservation takes no more observations than this from its two tracks.
  std::size_t max_reobservation_views = 6;
  /// A closure or merge that raises the map's noise by more than this factor is undone.
  double max_noise_growth = 1.15;
  /// Bending a map is costly from this many keyframes on, so a drift within the search radius is first
  /// mended where it shows.
  std::size_t keyframes_to_mend_locally = 100;
  /// A failed closure is costly, so each makes the next try wait one more keyframe, up to this many.
  int longest_wait = 30;
  /// Two revisits are reported as one if fewer keyframes than this lie between them.
  int keyframes_between_revisits = 8;
};

struct LoopClosingStats {
  int places_recognised = 0;
  int loops_closed = 0;
  int slips_mended = 0;
  int maps_merged = 0;
  int corrections_refused = 0;
  int relocalisations = 0;
};

}  // namespace lktrack::slam
