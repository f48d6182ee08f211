#pragma once

// What is believed of a camera before the clip is seen, and how sure the clip can make us.

#include "slam/context.hpp"

namespace lktrack::slam {

/// The shared intrinsics that the user left open.
FreeMask unknown_intrinsics(const CameraSetup& setup);

inline constexpr FreeMask principal_point_mask = bit(principal_x) | bit(principal_y);
inline constexpr FreeMask distortion_mask = bit(radial_k1) | bit(radial_k2);

/// The means and standard deviations of the priors.
IntrinsicVector prior_intrinsics(const Context& context, const Map& map);
IntrinsicVector prior_sigma(const Context& context);

/// The map's intrinsics for a bundle problem, with their priors.
solver::SharedIntrinsics shared_intrinsics(const Context& context, const Map& map, FreeMask free);

/// The weight that keeps a zoom's focal lengths from wandering where a frame does not show them.
double own_focal_weight(const Map& map);

/// Standard deviations from BundleStats::intrinsics_information. Infinite if it is singular.
IntrinsicVector intrinsics_sigma(const Context& context, const Map& map, const IntrinsicMatrix& information);

}  // namespace lktrack::slam
