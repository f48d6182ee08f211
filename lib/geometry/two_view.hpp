#pragma once

// The motion between two cameras, from the rays of the points that both see: all (x, y, 1), or unit vectors.

#include <vector>

#include "math/se3.hpp"

namespace lktrack::geometry {

struct RayPair {
  Vec3d a;
  Vec3d b;
};

struct RotationFit {
  Quaterniond b_from_a;
  std::vector<double> angles;  ///< What it leaves unexplained of each pair, in radians.
};

/// The rotation that best explains the better half of the pairs. Needs two pairs.
RotationFit fit_rotation(const std::vector<RayPair>& pairs);

/// Each distinct b_from_a, with a translation of length 1, that puts many of the points in front of both
/// cameras. Two views alone cannot choose: a plane allows two motions, and a moving object has its own.
/// `tolerance` is in radians.
std::vector<SE3d> relative_pose_candidates(const std::vector<RayPair>& pairs, double tolerance);

}  // namespace lktrack::geometry
