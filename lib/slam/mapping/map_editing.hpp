#pragma once

#include "math/sim3.hpp"
#include "slam/context.hpp"

namespace lktrack::slam {

/// Makes the map's points and poses part of `into`. Keyframe k becomes k plus the returned offset.
int absorb(Map& into, Map from, const Sim3d& into_from_other);

/// Moves the keyframes to these poses, and their points with them.
void move_keyframes(Map& map, const std::vector<Sim3d>& cam_from_world);

/// Drops the points that add least: those seen once, and in a very large map the shortest tracks.
/// Points of the `newest` keyframe stay.
void cull_landmarks(const Context& context, Map& map, int newest);

}  // namespace lktrack::slam
