#pragma once

#include "options/job_options.hpp"

namespace lktrack::pipeline {

/// What a clip is called in default output names: `shot.mp4`, `shot/` and `shot.%04d.png` all give `shot`.
std::string clip_name(const std::filesystem::path& input);

/// Throws UsageError if an output is an input or another output.
void refuse_overwrites(const options::JobOptions& options);

}  // namespace lktrack::pipeline
