#pragma once

#include "export/scene.hpp"

namespace lktrack::exports {

/// The median distance from the segment's points to the camera path; 1 if it has no points.
double typical_depth(const Scene& scene);

struct Levelling {
  SE3d upright_from_world;
  bool found_floor = false;
};

/// Turns the segment so that z is up and the first camera looks along y. A floor, if there is one, lies at
/// z = 0 with the origin under the first camera. Otherwise the origin is that camera, and up is judged from
/// how the camera was held.
Levelling level_scene(const Scene& scene);

}  // namespace lktrack::exports
