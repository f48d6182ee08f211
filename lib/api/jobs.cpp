#include "api/controlled_job.hpp"
#include "pipeline/summary.hpp"

namespace lktrack {
namespace {

Result run_on_file(options::JobKind kind, decltype(pipeline::run_clip_job)& pipeline_job,
                   const std::filesystem::path& input, const Options& options, const Control& control) {
  api::ControlledJob job(control);
  return job.run([&] {
    job.prepare(kind, input, options);
    return pipeline_job(job.options, job.hooks);
  });
}

}  // namespace

std::string_view version() {
  return pipeline::lktrack_version();
}

Result track(const std::filesystem::path& input, const Options& options, const Control& control) {
  return run_on_file(options::JobKind::track, pipeline::run_clip_job, input, options, control);
}

Result solve(const std::filesystem::path& tracks, const Options& options, const Control& control) {
  return run_on_file(options::JobKind::solve, pipeline::run_solve_job, tracks, options, control);
}

}  // namespace lktrack
