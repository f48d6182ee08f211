#include "options/job_options.hpp"

namespace lktrack::options {

JobOptions::JobOptions(JobKind job_kind) : kind(job_kind) {
  if (kind != JobKind::stabilize) return;
  // Only the motion between near frames matters, which needs no loops and fewer tracks than a map does.
  camera.loops = false;
  tracker.max_features = 400;
}

}  // namespace lktrack::options
