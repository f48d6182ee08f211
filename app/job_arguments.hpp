#pragma once

#include "command.hpp"
#include "pipeline/job.hpp"

namespace lktrack::app {

/// Every option of one clip, bound to `job`.
std::vector<OptionGroup> job_option_groups(pipeline::JobOptions& job);

/// Those of job_option_groups that are named.
std::vector<OptionGroup> job_option_groups(pipeline::JobOptions& job,
                                           const std::vector<std::string_view>& names);

/// Turns --out, --trajectory, --no-solve and --no-tracks into the files to write. `default_out` stands in for
/// a missing --out. Throws UsageError where they contradict each other.
void resolve_outputs(pipeline::JobOptions& job, const std::filesystem::path& default_out);

}  // namespace lktrack::app
