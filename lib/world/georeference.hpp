#pragma once

#include "core/telemetry.hpp"

namespace lktrack::world {

/// GPS places a path if it gives the scale to this share. That is 3° of heading too.
inline constexpr double max_gps_scale_sigma = 0.05;

/// Moves each segment that the log can place into metres east, north and up. They share one origin, the first
/// camera of the largest. A segment in metres keeps its scale, unless an IMU gave it less well than GPS does.
/// One that cannot be placed stays as it is, with a warning that starts with `--gps`.
void georeference(Solution& solution, const GpsLog& log);

}  // namespace lktrack::world
