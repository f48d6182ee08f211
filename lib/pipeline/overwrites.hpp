#pragma once

#include "options/job_options.hpp"

namespace lktrack::pipeline {

/// Throws UsageError if an output is an input or another output.
void refuse_overwrites(const options::JobOptions& options);

}  // namespace lktrack::pipeline
