#pragma once

#include "export/chosen/exporter.hpp"
#include "io/followed_spool.hpp"
#include "pipeline/job.hpp"

namespace lktrack::pipeline {

using OnFollowed = std::function<void(const exports::Choice&, const io::FollowedSpool&)>;

/// For a caller that wants the results in memory. `on_followed` gets them before the files are written.
JobReport run_choice_job(const JobOptions& options, const JobHooks& hooks, const OnFollowed& on_followed);

}  // namespace lktrack::pipeline
