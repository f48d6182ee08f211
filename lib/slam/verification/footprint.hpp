#pragma once

// Among rigid motions, the scene is the one that spreads over the picture, reaches its borders and lasts. It
// need not be the one with the most tracks.

#include <functional>

#include "slam/context.hpp"

namespace lktrack::slam {

/// Where a group of tracks lies, on average over the frames in which it is present.
struct Footprint {
  double presence = 0;                        ///< The share of those frames among all.
  double area = 0;                            ///< The share of the picture's cells that it occupies.
  double borders = 0;                         ///< How many of the picture's four borders it reaches.
  std::vector<std::vector<Vec2d>> samples{};  ///< Its pixels in each sampled frame, present or not.
};

Footprint footprint_of(const Context& context, int first_frame, int end_frame,
                       const std::function<bool(int track)>& is_member);

/// Higher for the group that is more likely the scene. Reaching all borders counts almost as much as
/// filling the picture.
inline double scene_score(const Footprint& footprint) {
  return footprint.area + 0.2 * footprint.borders;
}

/// Whether `outer` often shows on both sides of `inner`, or both above and below it.
bool flanks(const Footprint& outer, const Footprint& inner);

}  // namespace lktrack::slam
