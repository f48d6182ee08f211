#pragma once

#include "options/job_options.hpp"

namespace lktrack::options {

/// The options that leave tracks out of a solve, or add some.
OptionGroup repair_group(RepairOptions& repair);

/// The options that place the scene in a world of the user's choice.
OptionGroup world_group(world::Options& world);

}  // namespace lktrack::options
