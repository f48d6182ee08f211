#pragma once

#include "options/job_options.hpp"

namespace lktrack::options {

/// The options for a second camera, and for a 360° one.
OptionGroup rig_group(RigOptions& rig);

/// Whether any option says that the pictures are not 360° ones.
bool describes_a_lens(const JobOptions& job);

/// Throws UsageError if they conflict with each other or with the rest of the job.
void check_rig(const JobOptions& job);

}  // namespace lktrack::options
