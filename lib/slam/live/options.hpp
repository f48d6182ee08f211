#pragma once

// Provisional poses, from maps that are built as the frames arrive.

#include <cstddef>

namespace lktrack::slam {

struct LiveOptions {
  /// A frame is posed in the map as it was this long before, and at most so many frames before. That is the
  /// time that the mapper has for an adjustment without holding anything up.
  double map_age = 0.15;
  std::size_t most_frames_of_age = 12;
  /// The pose is never refined again, so it takes more landmarks than the frontend's.
  std::size_t most_matches = 500;
  /// Half the frontend's. A pose has only the landmarks of the past, so new tracks must get theirs sooner.
  double keyframe_baseline = 0.03;

  /// A map with this many keyframes or frames gets a successor, which takes over once it has enough
  /// keyframes.
  std::size_t keyframes_to_retire = 200;
  int frames_to_retire = 3000;
  std::size_t keyframes_to_take_over = 12;
  /// A map that no successor has relieved is given up at this many times that size.
  int patience = 3;
  std::size_t observation_budget = 40'000;

  /// The mapper skips a frame in which this share of the tracks has stayed within so many pixels.
  double still_share = 0.8;
  double still_distance = 0.3;

  /// A map is aligned with the poses that were given out if so many of its keyframes have one, and those are
  /// spread over this share of a typical depth.
  std::size_t keyframes_to_align = 4;
  double spread_to_align = 0.02;
};

}  // namespace lktrack::slam
