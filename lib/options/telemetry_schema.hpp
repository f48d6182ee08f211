#pragma once

#include "options/job_options.hpp"

namespace lktrack::options {

/// The options for an IMU and for GPS.
OptionGroup telemetry_group(TelemetryOptions& telemetry);

/// Throws UsageError if they conflict with each other or with the rest of the job.
void check_telemetry(const JobOptions& job);

}  // namespace lktrack::options
