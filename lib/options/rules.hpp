#pragma once

// The rules that go beyond one option's range. Together with the schema they are all the validation there is:
// the other modules trust their options. Every function here throws UsageError.

#include "options/job_options.hpp"

namespace lktrack::options {

/// A job from its settings, with its outputs resolved. It writes only the files that they name.
JobOptions make_job(JobKind kind, const std::filesystem::path& input, const std::vector<Setting>& settings);

/// `job` with the outputs that `settings` name in place of its own. Other options are refused.
JobOptions with_other_outputs(JobOptions job, const std::vector<Setting>& settings);

/// Turns --out, --trajectory, --no-solve and --no-tracks into the files to write.
void resolve_outputs(JobOptions& job);

/// What the command line and a batch call the main output, after the clip's name.
std::string default_result_name(JobKind kind);

/// Checks all that can be known to be wrong without opening a file.
void validate(const JobOptions& job);

/// The part of validate() that a batch applies to its common options, to which a manifest may still add.
void validate_common(const JobOptions& job);

}  // namespace lktrack::options
