#pragma once

// What the schema can tell about one job. The functions that only read take a copy, since a schema binds to
// variables that it can set.

#include "options/job_options.hpp"

namespace lktrack::options {

/// The summary's `parameters`. A name has `_` for `-`, and the flag `--no-x` appears as `x`.
io::Json parameters_json(JobOptions job);

/// Every file that a job reads, each image of a sequence included.
std::vector<std::filesystem::path> files_read(JobOptions job);

/// Every path that a job's options ask it to write.
std::vector<std::filesystem::path> files_written(JobOptions job);

/// The fields of `job` that name an output, so that they can be renamed.
std::vector<std::filesystem::path*> output_paths(JobOptions& job);

/// The name of the first option that is given and needs the camera path.
std::optional<std::string> option_needing_solve(JobOptions job);

}  // namespace lktrack::options
