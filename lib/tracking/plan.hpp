#pragma once

#include "tracking/layout.hpp"
#include "tracking/options.hpp"

namespace lktrack::tracking {

/// What follows from the options and the frame size: the pyramid's shape, the grid and the slots.
Settings plan_settings(const TrackerOptions& options, int width, int height);

/// How many levels the kernels read.
int levels_needed(const Settings& settings);

/// Frames to queue for each wait. Long runs save waits on a GPU, within a bound on their memory.
int plan_run_length(const Settings& settings, bool gpu);

DescriptorPattern make_descriptor_pattern();

/// The width and height of the picture that holds both charts of a 360° frame.
std::array<int, 2> charts_size(int width, int height);

}  // namespace lktrack::tracking
