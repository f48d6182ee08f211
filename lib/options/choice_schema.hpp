#pragma once

#include "options/job_options.hpp"

namespace lktrack::options {

/// The part of the schema that only `follow` and `plane` have, bound to `job`.
std::vector<OptionGroup> choice_groups(JobOptions& job);

}  // namespace lktrack::options
