#pragma once

#include <string>

#include "stabilize/shot.hpp"

namespace lktrack::stabilize {

/// The first line of the --transforms table.
inline constexpr std::string_view transforms_header = "frame,time,shot,basis,crop,x0,y0,x1,y1,x2,y2,x3,y3\n";

/// The rows of a planned shot, which is the clip's `number`th, from 0.
std::string format_transforms(const Shot& shot, std::size_t number);

}  // namespace lktrack::stabilize
