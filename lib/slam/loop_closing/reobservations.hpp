#pragma once

// Joining tracks that follow the same corner. Landmark says what a reobservation is.

#include "slam/frontend/localisation.hpp"

namespace lktrack::slam {

struct TrackPair {
  int earlier = 0;
  int later = 0;
};

std::vector<TrackPair> track_pairs(const std::vector<LandmarkMatch>& matches);

/// Adds a reobservation for each pair whose tracks both have a landmark, unless the later has one.
void add_reobservations(const Context& context, Map& map, const std::vector<TrackPair>& pairs);

/// Gives each later track that begins in `keyframe` the depth of its earlier one.
void inherit_depths(Map& map, const std::vector<TrackPair>& pairs, int keyframe);

/// Gives the reobservations of the newest keyframe's tracks a few more observations as those tracks grow.
void extend_reobservations(const Context& context, Map& map, int keyframe);

}  // namespace lktrack::slam
