#pragma once

// The global adjustments, which are also where unknown intrinsics are estimated.

#include "slam/mapping/bundle_adjustment.hpp"

namespace lktrack::slam {

/// An empty map with the camera that the options give.
Map new_map(const Context& context, bool translates);

/// The intrinsics that are estimated while a map grows. The principal point waits for the whole map. The
/// readout time waits for a few keyframes, since in a short, steady move it passes for depth.
FreeMask intrinsics_while_mapping(const Context& context, const Map& map);

bool is_due_for_adjustment(const Context& context, const Map& map);

/// A few iterations on the whole of a map that is still growing.
void adjust_grown_map(const Context& context, Map& map);

/// Adjusts a complete map to convergence. Intrinsics that its motion does not determine go back to their
/// priors.
CameraEstimate adjust_complete_map(const Context& context, Map& map);

}  // namespace lktrack::slam
