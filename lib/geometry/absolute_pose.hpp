#pragma once

#include <optional>
#include <vector>

#include "math/se3.hpp"

namespace lktrack::geometry {

struct PointOnRay {
  Vec3d point;  ///< In the world.
  Vec3d ray;    ///< In the camera: (x, y, 1) in all matches, or a unit vector in any direction.
};

/// The cam_from_world that puts the most points within `tolerance` radians of their rays, by RANSAC.
/// It is a first guess, to be refined.
std::optional<SE3d> find_absolute_pose(const std::vector<PointOnRay>& matches, double tolerance);

}  // namespace lktrack::geometry
