#pragma once

#include "core/telemetry.hpp"
#include "slam/reconstruction.hpp"

namespace lktrack::slam {

/// A long path drifts, and then no similarity puts all of it on its fixes. This adjusts each such map again
/// with the fixes as priors on its keyframes, and keeps the result if the tracks fit as well as before.
void remove_drift(const Context& context, std::vector<Reconstruction>& shots, const GpsLog& log);

}  // namespace lktrack::slam
