#pragma once

#include <string>

#include "core/solution.hpp"

namespace lktrack::io {

/// CSV with one row for each track. What a track lacks, such as a position, is left empty.
std::string format_residuals(const std::vector<TrackResidual>& residuals);

}  // namespace lktrack::io
