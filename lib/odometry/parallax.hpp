#pragma once

// What two frames show of translation: the image motion that no rotation explains.

#include "geometry/two_view.hpp"
#include "odometry/map.hpp"

namespace lktrack {

/// The rays of at most `limit` tracks that both frames see, with the map's camera at each frame's focal
/// length.
std::vector<RayPair> shared_rays(const Map& map, const Sightings& a, double focal_a, const Sightings& b,
                                 double focal_b, std::size_t limit);

int count_shared_tracks(const Sightings& a, const Sightings& b);

/// The median motion that the best rotation leaves, in pixels. Infinite with too few shared tracks.
double median_parallax(const Map& map, const Sightings& a, double focal_a, const Sightings& b,
                       double focal_b);

}  // namespace lktrack
