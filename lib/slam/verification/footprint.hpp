#pragma once

// Among rigid motions, the scene is the one that spreads over the picture, reaches its borders and lasts. It
// need not be the one with the most tracks.

#include <array>
#include <functional>

#include "slam/context.hpp"

namespace lktrack::slam {

/// Where a group of tracks lies, on average over the frames in which it is present.
struct Footprint {
  double presence = 0;  ///< The share of those frames among all.
  double area = 0;      ///< The share of the picture's cells that it occupies.
  double borders = 0;   ///< How many of the picture's four borders it reaches.
  /// The box that holds all but a few of its tracks: left, top, right and bottom, as shares of the picture.
  std::array<double, 4> box{};
};

Footprint footprint_of(const Context& context, int first_frame, int end_frame,
                       const std::function<bool(int track)>& is_member);

/// Higher for the group that is more likely the scene. Reaching all borders counts almost as much as
/// filling the picture.
inline double scene_score(const Footprint& footprint) {
  return footprint.area + 0.2 * footprint.borders;
}

/// Whether `outer` shows on both sides of `inner`, or both above and below it.
inline bool flanks(const Footprint& outer, const Footprint& inner) {
  constexpr double gap = 0.03;
  const auto along = [&](int axis) {
    return outer.box[axis] + gap < inner.box[axis] && outer.box[axis + 2] - gap > inner.box[axis + 2];
  };
  return outer.presence > 0 && inner.presence > 0 && (along(0) || along(1));
}

}  // namespace lktrack::slam
