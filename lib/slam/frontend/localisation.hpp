#pragma once

// The pose of one frame in a map.

#include <optional>

#include "slam/context.hpp"

namespace lktrack::slam {

struct LandmarkMatch {
  const Landmark* point = nullptr;
  const Keypoint* keypoint = nullptr;
};

struct Localised {
  CameraState state;
  solver::PoseFit fit;
  int tried = 0;  ///< The matches that `fit` counts its inliers among.
};

/// Where the camera sees the point, if it is in front.
std::optional<Vec2d> pixel_in(const Map& map, const Landmark& point, const CameraState& state);

/// How far from its keypoint the camera puts a point, in pixels.
double miss_distance(const Map& map, const LandmarkMatch& match, const CameraState& state);

/// Keypoints whose tracks have a point that is not an outlier: an even sample, if there are many.
std::vector<LandmarkMatch> match_by_track(const Context& context, const Map& map, const Keypoints& keypoints);

/// The landmark as the motion-only refinement takes it.
solver::PosePoint pose_point(const Map& map, const Landmark& point);

FreeMask pose_freedom(const Context& context, const Map& map);

/// Refines a guess whose points may be `reach` pixels off.
Localised refine_pose(const Context& context, const Map& map, const std::vector<LandmarkMatch>& matches,
                      const CameraState& guess, double reach);

/// A pose without a guess, by RANSAC. It tries the points' depths, and a rotation about `near`'s centre.
std::optional<Localised> search_pose(const Context& context, const Map& map,
                                     const std::vector<LandmarkMatch>& matches, const CameraState& near);

/// Refines the guess, and searches from the last pose too if few landmarks then agree.
Localised localise_near(const Context& context, const Map& map, const std::vector<LandmarkMatch>& matches,
                        const CameraState& guess, const CameraState& last);

/// Whether the evidence fixes the pose.
bool is_trustworthy(const Context& context, const Map& map, const solver::PoseFit& fit, int tried);

}  // namespace lktrack::slam
