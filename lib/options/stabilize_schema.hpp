#pragma once

#include "options/job_options.hpp"

namespace lktrack::options {

/// The options that only `stabilize` has.
std::vector<OptionGroup> stabilize_groups(JobOptions& job);

}  // namespace lktrack::options
