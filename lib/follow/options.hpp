#pragma once

namespace lktrack::follow {

/// Lengths are in pixels of the working picture. A cost runs from 0, for patches that are the same, to about
/// 1 for unrelated ones.
struct Options {
  int threads = 0;  ///< 0 uses every core.
  /// Larger frames are halved until they fit. Compression leaves little detail in their finest level.
  int max_pixels = 1'200'000;
  int support_tracks = 1000;  ///< Enough for a small object to carry a few.
  /// The most frames that wait for the tracker, which holds its results back during what may be a dissolve.
  int max_waiting_frames = 64;
  /// The error that `confidence` speaks of, as a share of the picture's diagonal: 11 px at 1080p.
  float tolerance = 0.005F;

  /// A key that fits this well where the point was expected needs no second opinion.
  float sure_cost = 0.1F;
  /// A stored view that fits worse than this no longer says where the point is.
  float anchor_cost = 0.3F;
  /// A new view is stored when the others fit worse than this, while they can still place it exactly.
  float renew_cost = 0.15F;
  /// The worst fit to the previous frame that a point on a bending body may have.
  float chain_cost = 0.55F;
  /// The worst fit that finds a point again far from where it was expected. Chance matches are rarely better.
  float found_cost = 0.15F;
  /// The middle of a patch that differs by more than this is covered.
  float covered_cost = 0.6F;
  /// A point that keeps within this of its companions' motion, in each frame, is on a rigid surface.
  float rigid_slip = 0.4F;
  int later_views = 3;  ///< Kept beside the key's.
};

}  // namespace lktrack::follow
