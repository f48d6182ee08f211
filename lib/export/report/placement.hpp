#pragma once

#include "math/se3.hpp"

namespace lktrack::exports {

/// The report's coordinates for one segment: z is up, and the unit is the segment's typical depth.
struct Placement {
  SE3d upright_from_world;
  double depth = 1;
  bool has_floor = false;  ///< If so, it lies at z = 0.

  Vec3d place(const Vec3d& point) const { return upright_from_world * point / depth; }
  SE3d place(const SE3d& world_from_camera) const {
    return {(upright_from_world * world_from_camera).rotation, place(world_from_camera.translation)};
  }
};

}  // namespace lktrack::exports
