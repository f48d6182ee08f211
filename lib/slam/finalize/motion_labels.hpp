#pragma once

// Telling a camera that stands or only turns from one that travels. The simpler motion is taken wherever it
// fits the tracks as well, and it then holds exactly.

#include "slam/finalize/final_poses.hpp"

namespace lktrack::slam {

/// Gives the keyframes of each nodal group one centre and adjusts the rest to suit, unless that fits worse.
void pin_nodal_groups(const Context& context, Map& map);

/// Sets each pose's motion. A stretch without translation gets one centre, and a static one one pose.
void label_motion(const Context& context, const Map& map, std::vector<FinalPose>& poses);

}  // namespace lktrack::slam
