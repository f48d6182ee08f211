// More files from a job that has finished.

#include "core/errors.hpp"
#include "pipeline/job_run.hpp"

namespace lktrack::pipeline {
namespace {

void replay_tracks(io::TrackSpool& tracks, JobRun& run) {
  tracks.rewind();
  while (const std::optional<FrameTracks> frame = tracks.next()) run.outputs.add(*frame);
}

}  // namespace

JobReport run_rewrite_job(const JobOptions& options, const JobHooks& hooks, JobReport report,
                          io::TrackSpool* tracks) {
  report.written.clear();
  report.failures.clear();
  if (!options.output.solve) report.solution.reset();
  try {
    if (!report.is_complete()) throw UsageError("the job did not finish, so it has no results to write");
    JobRun run(options, hooks, report);
    run.outputs.begin(report.setup);
    if (run.outputs.needs_tracks()) {
      if (tracks == nullptr) throw UsageError("these outputs need the tracks, which the job did not keep");
      replay_tracks(*tracks, run);
    }
    run.outputs.finish(report, hooks);
    run.outputs.write_summary(report);
  } catch (...) {
    record_failure(report, hooks);
  }
  return report;
}

}  // namespace lktrack::pipeline
