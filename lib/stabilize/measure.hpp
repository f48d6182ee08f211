#pragma once

#include "core/camera_setup.hpp"
#include "core/solution.hpp"
#include "io/track_spool.hpp"
#include "stabilize/shot.hpp"

namespace lktrack::stabilize {

/// The shots of a clip, with the step into each frame: the solve's where it can be trusted, and otherwise
/// that of the tracks in the picture or of a gyro. `cuts` are the frames that start a shot.
std::vector<Shot> measure_shots(const Solution& solution, const CameraSetup& setup,
                                const std::vector<std::int64_t>& cuts, io::TrackSpool& tracks);

}  // namespace lktrack::stabilize
