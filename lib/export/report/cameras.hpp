#pragma once

#include <span>

#include "export/report/placement.hpp"
#include "export/scene.hpp"

namespace lktrack::exports {

/// What lens.js needs to project a point into a solved frame: the focal length, then camera-from-placed as
/// w, x, y, z and a translation. For a rolling shutter, the twist (ω, τ) over one readout follows.
std::vector<double> camera_numbers(const Scene& scene, const FramePose& pose,
                                   std::span<const Placement> placements);

}  // namespace lktrack::exports
