#pragma once

#include <vector>
#include "core/frame.hpp"

#include "core/tracks.hpp"
#include "tracking/layout.hpp"

namespace lktrack::tracking {

/// Each seed's id: its own, or the lowest that is free.
std::vector<std::int64_t> assign_seed_ids(const std::vector<SeedPoint>& seeds);

/// All slots before the first frame: the seeds that lie in the image wait in theirs, and the rest are free.
std::vector<Track> initial_tracks(int slots, const GrayImage& picture, const std::vector<SeedPoint>& seeds,
                                  std::int64_t first_frame);

}  // namespace lktrack::tracking
