#pragma once

// How a stereo pair's second camera joins a map. It joins only one in metres, which its baseline then keeps
// so.

#include <optional>

#include "slam/context.hpp"

namespace lktrack::slam {

inline bool has_right_camera(const Context& context, const Map& map) {
  return context.setup.right && !map.other_cameras.empty();
}

/// A map in metres of this one frame, if its two pictures show the scale. `blank` gives the camera.
std::optional<Map> start_from_pair(const Context& context, Map blank, int frame);

/// Adds the right camera's observations to the newest keyframe, and gives vague landmarks their depth. A map
/// that began from motion alone is scaled to metres by the first keyframe whose pair shows the scale.
void add_right_observations(const Context& context, Map& map, const Keypoints& keypoints);

}  // namespace lktrack::slam
