#pragma once

// Finding a frame's corners among the points that a map already has.

#include "slam/frontend/localisation.hpp"
#include "slam/loop_closing/descriptor_index.hpp"

namespace lktrack::slam {

/// A frame to be recognised.
struct Query {
  int frame = 0;
  const Keypoints& keypoints;
  const DescriptorIndex& descriptors;
};

/// A match of the frame's keypoints with the points of these keyframes: near where `state` puts them,
/// within `radius` pixels, and alike. The points that the frame still tracks take no part.
std::vector<LandmarkMatch> match_by_projection(const Context& context, const Map& map,
                                               const std::vector<int>& keyframes, const Query& query,
                                               const CameraState& state, double radius);

/// The angle between the two cameras' axes plus their distance in typical depths.
double view_change(const Keyframe& keyframe, const SE3d& cam_from_world);

/// The keyframes that look at what this camera looks at, the nearest first.
std::vector<int> keyframes_near(const Context& context, const Map& map, const SE3d& cam_from_world);

struct Recognition {
  int keyframe = 0;                    ///< The one that the frame resembles.
  CameraState state;                   ///< Of the frame, among that keyframe's points.
  std::vector<LandmarkMatch> matches;  ///< All agree with `state`.
};

/// Matches the frame with the points around `keyframe`, from a guess that may be `radius` pixels off.
std::optional<Recognition> recognise_near(const Context& context, const Map& map, int keyframe,
                                          const Query& query, const CameraState& guess, double radius);

/// Recognises the frame without a guess, from matches by descriptor alone, of which most may be wrong. Their
/// points vote for a keyframe that `is_candidate`. The result must be beyond doubt: many matches, all over
/// the frame.
std::optional<Recognition> recognise_by_descriptors(const Context& context, const Map& map,
                                                    const Query& query,
                                                    const std::vector<LandmarkMatch>& putative,
                                                    const std::vector<bool>& is_candidate);

}  // namespace lktrack::slam
