#pragma once

// Joining tracks that follow the same corner. MapPoint says what a tie is.

#include "odometry/localise.hpp"

namespace lktrack {

struct TrackPair {
  int earlier = 0;
  int later = 0;
};

std::vector<TrackPair> track_pairs(const std::vector<PointMatch>& matches);

/// Ties each pair whose tracks both have a point, unless the later track has a tie already.
void add_ties(Map& map, const std::vector<TrackPair>& pairs);

/// Gives each later track that begins in `keyframe` the depth of its earlier one.
void inherit_depths(Map& map, const std::vector<TrackPair>& pairs, int keyframe);

/// Gives the ties of the newest keyframe's tracks a few more observations as those tracks grow.
void extend_ties(Map& map, int keyframe);

}  // namespace lktrack
