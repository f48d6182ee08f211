#pragma once

// Growing a map by a keyframe, within a budget of observations.

#include "slam/context.hpp"

namespace lktrack::slam {

/// A keyframe's share of the budget that bounds memory and the cost of a global adjustment.
std::size_t observations_per_keyframe(const Context& context, const Map& map);

/// Whether a new track, among so many in its frame, gets a landmark. In a large map only a sample does.
bool has_room_for(const Context& context, const Map& map, int track, std::size_t tracks_in_frame);

/// Adds a keyframe with these observations, and returns its index. A track that the map does not know gets a
/// landmark at the typical depth of the keyframe `neighbour`, and a depth that is still vague is
/// triangulated.
int insert_keyframe(const Context& context, Map& map, int frame, const CameraState& state, int neighbour,
                    const Keypoints& keypoints);

void update_typical_rho(Map& map, int keyframe);

}  // namespace lktrack::slam
