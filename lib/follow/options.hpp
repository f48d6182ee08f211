#pragma once

namespace lktrack::follow {

// Lengths are in pixels of the working picture. A cost runs from 0, for patches that are the same, to about 1
// for unrelated ones. A middle cost is that of the few pixels around the point.

/// For a point that was seen in the previous frame.
struct FollowingOptions {
  /// A key that fits this well where the point was expected needs no second opinion.
  float sure_cost = 0.1F;
  /// A stored view that fits worse than this no longer says where the point is.
  float anchor_cost = 0.25F;
  /// A middle that differs by more than this from a stored view is covered.
  float covered_cost = 0.6F;
  /// The worst fit to the previous frame that a point on a bending body may have.
  float chain_cost = 0.55F;
  /// The same for a point that has always looked like its key, and so has no reason to change.
  float steady_chain_cost = 0.2F;
  /// A point that keeps within this of its companions' motion, in each frame, is on a rigid surface.
  float rigid_slip = 0.4F;
  /// A new view is stored when the others fit worse than this, while they can still place it exactly.
  float renew_cost = 0.15F;
  int renew_frames = 4;  ///< The least time between views. Each adds its own error to those that follow.
  int later_views = 3;   ///< Kept beside the key's.
};

/// For OcclusionWatch.
struct WatchOptions {
  /// Only points that are predicted as well as this are watched. A limb leaves its predictions all the time.
  float max_error = 0.3F;
  float departure = 1.5F;  ///< Nearer than this to its copy, a point has not left it.
  /// A point that has left its copy and changed by more than this is on the occluder.
  float changed_cost = 0.35F;
  /// A place that changes by less than this from frame to frame has nothing passing over it.
  float bare_cost = 0.1F;
  int frames = 12;  ///< A watch with nothing to show starts anew after these, before its copy drifts.
};

/// For a point that is hidden, or that its key has stopped placing.
struct FindingOptions {
  /// The worst fit that finds a point again. Distance and a lack of texture count against a match too.
  float found_cost = 0.3F;
  /// Another point's motion may be a wrong lead, so a match that it suggests has to be better.
  float hinted_cost = 0.22F;
  /// A blob may lack this much of its contrast, because blur spreads it and its background changes.
  float blob_cost = 0.6F;
  float widest_search = 400;
  /// For so many frames, a point on a bending body may still be matched with its last sight.
  int grace_frames = 6;
  /// A hidden point is searched for in each of these frames, and then in every `search_period`th.
  int eager_frames = 8;
  int search_period = 4;
};

struct Options {
  int threads = 0;  ///< 0 uses every core.
  /// Larger frames are halved until they fit. Compression leaves little detail in their finest level.
  int max_pixels = 1'200'000;
  int support_tracks = 1000;  ///< Enough for a small object to carry a few.
  /// The most frames that wait for the tracker, which holds its results back during what may be a dissolve.
  int max_waiting_frames = 64;
  /// How far back a path is corrected when its point is found again. Older frames leave the memory.
  int revised_frames = 300;
  /// The error that `confidence` speaks of, as a share of the picture's diagonal: 11 px at 1080p.
  float tolerance = 0.005F;

  FollowingOptions following{};
  WatchOptions watch{};
  FindingOptions finding{};
};

}  // namespace lktrack::follow
