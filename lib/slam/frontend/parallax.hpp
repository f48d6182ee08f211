#pragma once

// What two frames show of translation: the image motion that no rotation explains.

#include "geometry/two_view.hpp"
#include "slam/context.hpp"

namespace lktrack::slam {

/// The rays of at most `limit` tracks that both frames see, with the map's camera at each frame's focal
/// length.
std::vector<geometry::RayPair> shared_rays(const Map& map, const Keypoints& a, double focal_a,
                                           const Keypoints& b, double focal_b, std::size_t limit);

int count_shared_tracks(const Keypoints& a, const Keypoints& b);

/// A quantile of the motion that the best rotation leaves, in pixels. Infinite with too few shared tracks.
double parallax_quantile(const Map& map, const Keypoints& a, double focal_a, const Keypoints& b,
                         double focal_b, double share);

}  // namespace lktrack::slam
