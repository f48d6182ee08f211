#pragma once

#include <list>

#include "slam/reconstruction.hpp"

namespace lktrack::slam {

/// Adjusts each map to convergence, and poses and labels its frames. Maps of too few frames are dropped.
std::vector<FinishedMap> finish_maps(const Context& context, std::list<Map> maps);

}  // namespace lktrack::slam
