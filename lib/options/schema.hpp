#pragma once

#include "options/job_options.hpp"

namespace lktrack::options {

/// The groups that `job.kind` draws on, with the options of other kinds too, bound to `job`.
std::vector<OptionGroup> whole_schema(JobOptions& job);

/// The options that a job of `job.kind` takes, bound to `job`.
std::vector<OptionGroup> schema(JobOptions& job);

}  // namespace lktrack::options
