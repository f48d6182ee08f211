#pragma once

#include "console.hpp"
#include "signals.hpp"

namespace lktrack::app {

/// Runs one job with a progress bar, ready to be interrupted, and says how it went.
inline pipeline::Outcome run_in_foreground(pipeline::JobReport (*job)(const options::JobOptions&,
                                                                      const pipeline::JobHooks&),
                                           const options::JobOptions& options) {
  catch_interruptions();
  pipeline::JobHooks hooks;
  hooks.interrupted = is_interrupted;
  hooks.progress = show_progress;
  // Closing a GPU context would hold up the solver's last pass, so the context lasts as long as the process.
  static auto& device = *new std::shared_ptr<tracking::TrackerDevice>;
  hooks.open_device = [](const std::string& choice) {
    return device = std::make_shared<tracking::TrackerDevice>(choice);
  };
  const pipeline::JobReport report = job(options, hooks);
  log_report(report);
  return report.outcome();
}

}  // namespace lktrack::app
