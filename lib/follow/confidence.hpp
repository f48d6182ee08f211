#pragma once

#include "follow/point_state.hpp"

namespace lktrack::follow {

/// The chance that a point is in view, and within `tolerance` pixels of where its state has it.
float confidence_of(const PointState& state, float tolerance);

}  // namespace lktrack::follow
