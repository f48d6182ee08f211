#pragma once

// From a map to a bundle problem, and back.
//
// Weak priors in the world turn a whole map only slowly, because each step is linear and the observations
// resist its curvature. Align the map to them with move_keyframes before it is adjusted.

#include "slam/context.hpp"

namespace lktrack::slam {

/// Part of a map as a bundle problem.
struct Selection {
  solver::BundleProblem problem;
  std::vector<int> keyframes;  ///< Of each frame of the problem, rising.
  std::vector<int> points;     ///< The landmark of each point of the problem.
};

/// What an adjustment may change of a keyframe.
FreeMask freedom_of(const Context& context, const Map& map, const Keyframe& keyframe);

/// These keyframes with their landmarks and priors. Of the other keyframes, which stay fixed, each landmark
/// brings a few, and each prior the one at its other end.
Selection select_problem(const Context& context, const Map& map, const std::vector<int>& keyframes,
                         bool with_outliers, bool with_reobservations = true);

/// Gives the map the solved poses, intrinsics and landmarks.
void copy_to_map(const Selection& selection, const solver::BundleStats& stats, Map& map);

}  // namespace lktrack::slam
