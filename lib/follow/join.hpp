#pragma once

#include <vector>

#include "follow/follow.hpp"

namespace lktrack::follow {

/// How the working picture relates to the frame.
struct WorkingSize {
  int halvings = 0;
  float diagonal = 0;  ///< In working pixels.

  float scale() const { return static_cast<float>(1 << halvings); }
};

/// Merges the two sweeps, each in the order in which it ran, into frames of the clip's own size.
FollowedFrames join(const FollowedFrames& forwards, const FollowedFrames& backwards,
                    const std::vector<Query>& queries, const WorkingSize& size, const Options& options);

}  // namespace lktrack::follow
