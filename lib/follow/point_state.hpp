#pragma once

#include <cstdint>

#include "follow/pose.hpp"

namespace lktrack::follow {

/// What places a point in a frame, from the weakest evidence to the strongest.
enum class Evidence : std::uint8_t { none, previous_frame, later_view, blob, key };

struct PointState {
  Pose pose;
  float variance = 0;  ///< Of the position, in px².
  Evidence evidence = Evidence::key;
  float cost = 0;         ///< Of that evidence.
  float middle_cost = 0;  ///< As in Match.
  int unanchored = 0;     ///< The frames since its key or its blob last placed it.

  bool visible() const { return evidence != Evidence::none; }
  bool anchored() const { return evidence >= Evidence::blob; }
};

}  // namespace lktrack::follow
