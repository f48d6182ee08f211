#pragma once

// Tracks differ in quality, and some follow no fixed point at all. Each one's errors set its weight.

#include "slam/context.hpp"

namespace lktrack::slam {

/// The weight of the point in an adjustment. An outlier's is too small to move a camera, but lets the point
/// follow the cameras and be judged again.
float solver_weight(const Map& map, const Landmark& point);

/// The weight of a reobservation before its errors are known.
float reobservation_weight(const Context& context, const Map& map);

/// Map::noise from these points, of which the i-th has errors[start[i]] up to start[i + 1].
double estimate_noise(const Context& context, const Map& map, const std::vector<int>& points,
                      const std::vector<int>& start, const std::vector<float>& errors);

/// Updates the map's noise, then judges each of the points.
void reweigh_landmarks(const Context& context, Map& map, const std::vector<int>& points,
                       const std::vector<int>& start, const std::vector<float>& errors);

}  // namespace lktrack::slam
