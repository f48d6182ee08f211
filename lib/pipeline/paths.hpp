#pragma once

#include "pipeline/job_options.hpp"

namespace lktrack::pipeline {

/// What a clip is called in default output names: `shot.mp4`, `shot/` and `shot.%04d.png` all give `shot`.
std::string clip_name(const std::filesystem::path& input);

/// Every file that a job reads, each image of a sequence included.
std::vector<std::filesystem::path> files_read(const JobOptions& options);

/// Every path that a job's options ask it to write.
std::vector<std::filesystem::path> files_written(const OutputOptions& output);

/// Throws UsageError if an output is an input or another output.
void refuse_overwrites(const JobOptions& options);

}  // namespace lktrack::pipeline
