#pragma once

#include <list>

#include "slam/context.hpp"

namespace lktrack::slam {

/// Finishes each map and makes it a segment. Its first frame is the origin, and that frame's typical depth
/// is the unit of length.
Solution build_solution(const Context& context, std::list<Map>& maps);

}  // namespace lktrack::slam
