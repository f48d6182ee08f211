#pragma once

#include "options/job_options.hpp"

namespace lktrack::options {

/// Every option of every kind of job, bound to `job`.
std::vector<OptionGroup> whole_schema(JobOptions& job);

/// The options that a job of `job.kind` takes, bound to `job`.
std::vector<OptionGroup> schema(JobOptions& job);

}  // namespace lktrack::options
