#pragma once

// Finding a frame's corners among the points that a map already has.

#include "odometry/localise.hpp"
#include "odometry/track_looks.hpp"

namespace lktrack {

/// A frame to be recognised.
struct Query {
  int frame = 0;
  const Sightings& sightings;
  const TrackLooks& looks;
};

/// A match of the frame's sightings with the points of these keyframes: near where `placement` puts them,
/// within `radius` pixels, and alike. The points that the frame still tracks take no part.
std::vector<PointMatch> match_by_projection(const Map& map, const std::vector<int>& keyframes,
                                            const Query& query, const Placement& placement, double radius);

/// The angle between the two cameras' axes plus their distance in typical depths.
double view_change(const Keyframe& keyframe, const SE3d& cam_from_world);

/// Beyond this change two views have little in common.
inline constexpr double max_view_change = 0.8;

/// The keyframes that look at what this camera looks at, the nearest first.
std::vector<int> keyframes_near(const Map& map, const SE3d& cam_from_world);

struct Recognition {
  int keyframe = 0;                 ///< The one that the frame resembles.
  Placement placement;              ///< Of the frame, among that keyframe's points.
  std::vector<PointMatch> matches;  ///< All agree with `placement`.
};

/// Matches the frame with the points around `keyframe`, from a guess that may be `radius` pixels off.
std::optional<Recognition> recognise_near(const Context& context, const Map& map, int keyframe,
                                          const Query& query, const Placement& guess, double radius);

/// Recognises the frame without a guess, from matches by look alone, of which most may be wrong. Their
/// points vote for a keyframe that `is_candidate`. The result must be beyond doubt: many matches, all over
/// the frame.
std::optional<Recognition> recognise_by_looks(const Context& context, const Map& map, const Query& query,
                                              const std::vector<PointMatch>& lookalikes,
                                              const std::vector<bool>& is_candidate);

}  // namespace lktrack
