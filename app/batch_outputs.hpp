#pragma once

// Some outputs look like clips: an overlay, an ST map, an export's pictures. A batch notes their names beside
// them before it writes them, so that no later batch tracks them.

#include <filesystem>
#include <set>
#include <string>

#include "options/job_options.hpp"

namespace lktrack::app {

void note_outputs(const std::string& clip_name, const options::JobOptions& job,
                  const std::filesystem::path& out_dir);

/// The names in this folder that a batch has written.
std::set<std::string> noted_outputs(const std::filesystem::path& folder);

}  // namespace lktrack::app
