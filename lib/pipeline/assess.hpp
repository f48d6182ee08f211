#pragma once

// What a job makes of a finished solution.

#include "pipeline/job.hpp"

namespace lktrack::pipeline {

/// Fills in the report's totals and the warnings about its solution.
void assess_solution(JobReport& report);

/// The wanted segment, or else the one with the most frames; nothing if no frame is solved.
/// Throws UsageError if the wanted one does not exist.
std::optional<int> choose_segment(const Solution& solution, std::optional<int> wanted);

/// Scales the segment that holds both points. Throws UsageError if there is none.
void apply_scale(Solution& solution, const options::ScaleReference& reference);

/// Adds a failure for each quality gate that the report misses.
void check_gates(const JobOptions& options, JobReport& report);

}  // namespace lktrack::pipeline
