#pragma once

// Making one segment of a chain.

#include "slam/inertial/metric_fit.hpp"

namespace lktrack::slam::inertial {

/// Scales and shifts the chain's segments to suit each other, gives the carried frames their positions, and
/// hands all to the first segment. The others are left without frames. What had to be guessed becomes a
/// reason for doubt. Returns whether the accelerometer gave the carried positions.
bool join_segments(Solution& solution, const Chain& chain, const std::optional<MetricFit>& fit,
                   const Options& options);

/// Removes the segments that have no frames, and numbers the rest again.
void drop_empty_segments(Solution& solution);

}  // namespace lktrack::slam::inertial
