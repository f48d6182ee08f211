#pragma once

// Acting on a recognition: bending a map to close a loop, or joining two maps. Either is undone unless the
// adjusted map fits its tracks as well as before, since a false match is worse than none.

#include "slam/loop_closing/place_recognition.hpp"

namespace lktrack::slam {

/// Rules out the keyframes that are too far from `keyframe` to see its place, whatever the drift.
void keep_loop_candidates(const Context& context, const Map& map, int keyframe,
                          std::vector<bool>& is_candidate);

/// The same as close_loop, for a slight drift. Only the last few keyframes move, and the next global
/// adjustment spreads the correction.
bool mend_slip(const Context& context, Map& map, int keyframe, const Recognition& found);

/// `found` places `keyframe` among older points of the same map. Returns whether the loop was closed.
bool close_loop(const Context& context, Map& map, int keyframe, const Recognition& found);

/// `found` places `keyframe` of `map` in `other`. Returns whether `map` now holds both.
bool merge_maps(const Context& context, Map& map, int keyframe, const Map& other, const Recognition& found);

}  // namespace lktrack::slam
