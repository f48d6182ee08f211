#pragma once

// Whether a solve can be trusted, and if not, why and what to do.

#include "slam/reconstruction.hpp"

namespace lktrack::slam {

/// Sets the segment's verdict and reasons.
void judge_segment(const Context& context, const Reconstruction& shot, const FinishedMap& finished,
                   Segment& segment);

/// Sets the job's verdict: the worst of the segments that matter, or worse if frames are lost or a shot is
/// in pieces.
void judge_solution(const Context& context, Solution& solution);

}  // namespace lktrack::slam
