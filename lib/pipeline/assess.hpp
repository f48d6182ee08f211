#pragma once

// What a job makes of a finished solution.

#include "pipeline/job.hpp"

namespace lktrack::pipeline {

/// Gives each a lost row. The solver never saw them, and cannot tell that there are any at either end.
void add_skipped_frames(Solution& solution, const std::vector<video::SkippedFrame>& skipped);

/// Fills in the report's totals and the warnings about its solution.
void assess_solution(JobReport& report);

/// The wanted segment, or else the one with the most frames; nothing if no frame is solved.
/// Throws UsageError if the wanted one does not exist.
std::optional<int> choose_segment(const Solution& solution, std::optional<int> wanted);

/// Adds a failure for each quality gate that the report misses.
void check_gates(const JobOptions& options, JobReport& report);

}  // namespace lktrack::pipeline
