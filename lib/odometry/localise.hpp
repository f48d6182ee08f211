#pragma once

// The pose of one frame in a map.

#include <optional>

#include "odometry/context.hpp"
#include "odometry/map.hpp"

namespace lktrack {

struct PointMatch {
  const MapPoint* point = nullptr;
  const Sighting* sighting = nullptr;
};

struct Localised {
  Placement placement;
  PoseFit fit;
  int tried = 0;  ///< The matches that `fit` counts its inliers among.
};

/// Where the placement sees the point, if it is in front.
std::optional<Vec2d> pixel_in(const Map& map, const MapPoint& point, const Placement& placement);

/// How far from its sighting the placement puts a point, in pixels.
double miss_distance(const Map& map, const PointMatch& match, const Placement& placement);

/// Sightings whose tracks have a point that is not an outlier: an even sample, if there are many.
std::vector<PointMatch> match_by_track(const Map& map, const Sightings& sightings);

FreeMask pose_freedom(const Context& context, const Map& map);

/// Refines a guess whose points may be `reach` pixels off.
Localised refine_placement(const Context& context, const Map& map, const std::vector<PointMatch>& matches,
                           const Placement& guess, double reach);

/// A pose without a guess, by RANSAC. It tries the points' depths, and a rotation about `near`'s centre.
std::optional<Localised> search_placement(const Context& context, const Map& map,
                                          const std::vector<PointMatch>& matches, const Placement& near);

/// Whether the evidence fixes the pose.
bool is_trustworthy(const Map& map, const PoseFit& fit, int tried);

}  // namespace lktrack
