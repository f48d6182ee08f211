#pragma once

#include "pipeline/job_outputs.hpp"
#include "pipeline/stopwatch.hpp"

namespace lktrack::pipeline {

/// What every job does before and after its own work.
class JobRun {
 public:
  /// Validates the options and opens the outputs. The arguments must outlive the run.
  JobRun(const JobOptions& job_options, const JobHooks& job_hooks, JobReport& job_report);

  /// Judges the solution and writes the files; if the job was interrupted, it saves what there is.
  void conclude();

  bool is_live() const { return options.live || hooks.posed; }

  const JobOptions& options;
  const JobHooks& hooks;
  JobReport& report;
  const Timer timer{};
  JobOutputs outputs;
};

/// Puts the exception that is being handled first among the report's failures.
void record_failure(JobReport& report, const JobHooks& hooks);

/// A whole job around `work`, which fills the outputs and the report.
JobReport run_job(const JobOptions& options, const JobHooks& hooks, const std::function<void(JobRun&)>& work);

}  // namespace lktrack::pipeline
