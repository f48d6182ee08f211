#pragma once

#include "math/sim3.hpp"
#include "slam/context.hpp"

namespace lktrack::slam {

/// Makes the map's landmarks, poses and priors part of `into`, which has the same cameras and tracks.
/// Keyframe k becomes k plus the returned offset.
///
/// Priors and the cameras' mountings are measurements, which no move changes. So a map in metres should
/// absorb one without a unit. Only where `from` alone has a rig does `into` take its unit instead.
int absorb(Map& into, Map from, Sim3d into_from_other);

/// The same for a map of other footage. Its sequences and cameras are numbered after those of `into`, and its
/// tracks from `first_track` on, which must lie past all tracks of `into`.
int absorb_sequences(Map& into, Map from, const Sim3d& into_from_other, int first_track);

/// Moves the keyframes to these poses, and their points with them. Priors stay as they were measured.
void move_keyframes(Map& map, const std::vector<Sim3d>& cam_from_world);

/// Multiplies all lengths by `factor`, about the world's origin.
void scale_map(Map& map, double factor);

/// Drops the points that add least: those seen once, and in a very large map the shortest tracks.
/// Points of the `newest` keyframe stay.
void cull_landmarks(const Context& context, Map& map, int newest);

}  // namespace lktrack::slam
