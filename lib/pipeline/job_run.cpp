#include "pipeline/job_run.hpp"

#include "options/rules.hpp"
#include "pipeline/assess.hpp"

namespace lktrack::pipeline {
namespace {

Failure interruption() {
  return {Outcome::interrupted, "interrupted"};
}

const JobOptions& validated(const JobOptions* options) {
  options::validate(*options);
  return *options;
}

}  // namespace

JobRun::JobRun(const JobOptions& job_options, const JobHooks& job_hooks, JobReport& job_report)
    : options(job_options), hooks(job_hooks), report(job_report), outputs(validated(&job_options)) {}

void JobRun::conclude() {
  assess_solution(report);
  if (hooks.interrupted()) {
    report.failures = {interruption()};
    return outputs.finish_partial(report);
  }
  outputs.finish(report, hooks);
  check_gates(options, report);
  report.seconds.total = timer.elapsed();
  outputs.write_summary(report);
}

void record_failure(JobReport& report, const JobHooks& hooks) {
  // An interrupted pipe looks like a damaged one.
  report.failures.insert(report.failures.begin(), hooks.interrupted() ? interruption() : current_failure());
}

JobReport run_job(const JobOptions& options, const JobHooks& hooks,
                  const std::function<void(JobRun&)>& work) {
  JobReport report;
  try {
    JobRun run(options, hooks, report);
    work(run);
    run.conclude();
  } catch (...) {
    record_failure(report, hooks);
  }
  return report;
}

}  // namespace lktrack::pipeline
