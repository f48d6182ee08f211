#pragma once

#include "stabilize/options.hpp"
#include "stabilize/shot.hpp"

namespace lktrack::stabilize {

/// Gives a measured shot its corrections and its crop: the smoothest path that the largest crop allows, and
/// then the least crop that this path needs. Every steady pixel lies inside its source frame.
void plan_steady_path(Shot& shot, const Options& options);

}  // namespace lktrack::stabilize
