#pragma once

// The similarity that takes a camera's path onto its GPS fixes, and how well they fix it.

#include "math/sim3.hpp"
#include "world/gps_clock.hpp"

namespace lktrack::world {

/// What other sensors have measured of the path.
struct KnownOfPath {
  bool has_scale = false;
  std::optional<double> up_sigma{};  ///< In radians. Set if its z axis is up.
};

/// Sigmas allow for errors that last from fix to fix. Angles are radians.
struct PathFit {
  Sim3d local_from_path;
  Vec3d centre;            ///< Of the fixes.
  double scale_sigma = 0;  ///< As a share.
  double up_sigma = 0;
  double heading_sigma = 0;
  /// The turn that the fixes show least: for a straight path, the one about it.
  Vec3d weakest_axis;
  double weakest_sigma = 0;
  int inliers = 0;
  double horizontal_rmse = 0;  ///< Of the inliers, in metres.
  double vertical_rmse = 0;
};

inline constexpr std::size_t fewest_fix_pairs = 5;

/// Starts from the least median of squares, and refines under Cauchy's loss, with the noise of positions and
/// of heights each measured from the residuals. Nothing if the pairs are too few, or either side does not
/// move.
std::optional<PathFit> fit_path(const std::vector<FixPair>& pairs, const KnownOfPath& known = {});

}  // namespace lktrack::world
