#pragma once

#include "slam/reconstruction.hpp"

namespace lktrack::slam {

/// Makes each map a segment. Its first frame is the origin, and that frame's typical depth
/// is the unit of length.
Solution build_solution(const Context& context, const std::vector<Reconstruction>& shots);

}  // namespace lktrack::slam
