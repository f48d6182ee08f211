#pragma once

#include "pipeline/job.hpp"

namespace lktrack::pipeline {

std::string_view lktrack_version();

/// The JSON document of --summary.
std::string format_summary(const JobOptions& options, const JobReport& report);

}  // namespace lktrack::pipeline
