#pragma once

// Between WGS 84 and metres east, north and up from an origin.

#include <span>

#include "core/telemetry.hpp"

namespace lktrack::sensors {

std::vector<Vec3d> to_local(const Geodetic& origin, std::span<const GpsFix> fixes);
std::vector<Geodetic> to_geodetic(const Geodetic& origin, std::span<const Vec3d> points);

}  // namespace lktrack::sensors
