#pragma once

#include <memory>

#include "options/job_options.hpp"
#include "slam/odometry.hpp"

namespace lktrack::pipeline {

/// Reads the logs that the options name. Null if there are none. Throws InputError.
std::shared_ptr<const Telemetry> load_telemetry(const options::JobOptions& job,
                                                std::vector<std::string>& warnings);

}  // namespace lktrack::pipeline
