#pragma once

// The motion between two frames, from the tracks that they share.

#include <optional>
#include <vector>

#include "math/se3.hpp"
#include "stabilize/move.hpp"

namespace lktrack::stabilize {

/// One track's rays (x, y, 1), without the lens's distortion or the rolling shutter's.
struct RayPair {
  Vec3d previous, current;
};

/// The Move that best carries the current rays onto the previous ones, whatever moves by itself among them.
/// `pixel` is the size of one in the rays' units. Nothing if the tracks are too few.
std::optional<Move> fit_move(const std::vector<RayPair>& pairs, double pixel);

/// The typical inverse depth of the tracks, given the camera's motion. Distant points count too, though a
/// map has no depth for them.
double typical_inverse_depth(const std::vector<RayPair>& pairs, const SE3d& previous_from_current);

}  // namespace lktrack::stabilize
