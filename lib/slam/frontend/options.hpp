#pragma once

// Posing each frame in a map, and choosing keyframes.

#include <cstddef>

#include "math/angles.hpp"

namespace lktrack::slam {

struct FrontendOptions {
  /// A first pose needs no more. The last pass uses them all.
  std::size_t max_matches_for_first_pose = 200;
  /// What a pose needs to count as solved: inliers, their share of the matches, and a well-known orientation.
  int min_pose_inliers = 8;
  double min_inlier_share = 0.35;
  double max_rotation_sigma = to_radians(1);
  /// RANSAC is tried too when the predicted pose refines to a smaller share of inliers than this.
  double search_below_share = 0.7;
  /// Tracks can skip a few frames, so a map is given up only after this many failures in a row.
  int tracker_patience = 6;

  /// A frame becomes a keyframe when it shares less than this with the last one, or has moved by this share
  /// of a typical depth, or zoomed by this share.
  double keyframe_overlap = 0.7;
  double keyframe_baseline = 0.06;
  double keyframe_zoom = 0.04;
  /// Where the map has been before, closely spaced keyframes would be redundant.
  double known_place_overlap = 0.6;
  /// Under this overlap the previous frame becomes a keyframe first, so that its young tracks count.
  double weak_overlap = 0.5;
  /// Within a nodal group, parallax is under this many times the noise. Noise alone gives 1.7.
  double nodal_parallax = 2.2;

  /// Once a map has so many keyframes, one adjustment changes it little. The frames up to the next keyframe
  /// then need not wait for it, as long as so many landmarks agree with each.
  std::size_t keyframes_to_overlap = 20;
  int inliers_to_overlap = 60;
};

struct FrontendStats {
  int frames_posed = 0;
  int frames_failed = 0;
  int ransac_searches = 0;
  int keyframes = 0;
};

}  // namespace lktrack::slam
