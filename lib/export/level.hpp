#pragma once

#include "export/scene.hpp"

namespace lktrack::exports {

/// The median distance from the segment's points to the camera path; 1 if it has no points.
double typical_depth(const Scene& scene);

struct Levelling {
  SE3d upright_from_world;
  bool found_floor = false;
};

/// Stands the segment up with z as its up axis. A world that the user chose is only turned to that axis.
/// Any other is levelled by its floor, or by how the camera was held.
Levelling level_scene(const Scene& scene);

}  // namespace lktrack::exports
