#pragma once

#include "core/solution.hpp"

namespace lktrack::pipeline {

/// A line for the terminal on each sensor that was used. They name no position, since logs get passed around.
std::vector<std::string> describe_telemetry(const Solution& solution);

}  // namespace lktrack::pipeline
