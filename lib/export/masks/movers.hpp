#pragma once

#include <vector>

#include "core/solution.hpp"
#include "export/masks/plane_sweep.hpp"

namespace lktrack::exports {

/// A track in a thumbnail, with what the solve found it to follow.
struct JudgedTrack {
  cv::Point pixel;
  const TrackResidual* residual = nullptr;
};

/// 255 where something moves. Neither source is enough alone: few tracks survive on a walking animal, and a
/// slow, rigid mover looks like a still thing at another depth over a few frames.
cv::Mat find_movers(const Mismatch& mismatch, const std::vector<JudgedTrack>& tracks);

}  // namespace lktrack::exports
