#pragma once

#include "slam/context.hpp"

namespace lktrack::slam {

/// A point carries the scale through a keyframe if it has a baseline both before and after. Returns the
/// frame of a keyframe that has too few such points, and lies between two that have enough.
std::optional<int> find_scale_break(const Context& context, const Map& map);

}  // namespace lktrack::slam
