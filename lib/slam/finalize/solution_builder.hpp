#pragma once

#include "slam/reconstruction.hpp"

namespace lktrack::slam {

/// Makes each map a segment. Its first frame is the origin, and that frame's typical depth
/// is the unit of length, unless `telemetry` gives a better world.
Solution build_solution(const Context& context, const std::vector<Reconstruction>& shots,
                        const Telemetry* telemetry = nullptr);

}  // namespace lktrack::slam
