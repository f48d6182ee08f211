#pragma once

#include "console.hpp"
#include "signals.hpp"

namespace lktrack::app {

/// Runs one job with a progress bar, ready to be interrupted, and says how it went.
inline Outcome run_in_foreground(JobReport (*job)(const JobOptions&, const JobHooks&),
                                 const JobOptions& options) {
  catch_interruptions();
  JobHooks hooks;
  hooks.interrupted = is_interrupted;
  hooks.progress = show_progress;
  // Closing a GPU context would hold up the solver's last pass, so the context lasts as long as the process.
  static auto& device = *new std::shared_ptr<TrackerDevice>;
  hooks.open_device = [](const std::string& choice) {
    return device = std::make_shared<TrackerDevice>(choice);
  };
  const JobReport report = job(options, hooks);
  log_report(report);
  return report.outcome();
}

}  // namespace lktrack::app
