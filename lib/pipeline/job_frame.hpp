#pragma once

#include "options/rules.hpp"
#include "pipeline/assess.hpp"
#include "pipeline/camera_setup.hpp"
#include "pipeline/job_outputs.hpp"
#include "pipeline/stopwatch.hpp"

namespace lktrack::pipeline {

/// What every job does around its `work`, which fills the outputs and the report, and returns false if it was
/// interrupted.
inline JobReport run_job(const JobOptions& options, const JobHooks& hooks, exports::ReopenClip reopen,
                         const std::function<bool(JobOutputs&, JobReport&)>& work) {
  const Failure interruption{Outcome::interrupted, "interrupted"};
  JobReport report;
  try {
    double unused = 0;
    const Stopwatch clock(unused);
    options::validate(options);
    JobOutputs outputs(options, std::move(reopen));
    const bool complete = work(outputs, report);
    assess_solution(report);
    if (!complete) {
      report.failures = {interruption};
      outputs.finish_partial(report);
      return report;
    }
    outputs.finish(report, hooks);
    check_gates(options, report);
    report.seconds.total = clock.elapsed();
    outputs.write_summary(report);
  } catch (...) {
    // An interrupted pipe looks like a damaged one.
    report.failures.insert(report.failures.begin(), hooks.interrupted() ? interruption : current_failure());
  }
  return report;
}

}  // namespace lktrack::pipeline
