#pragma once

#include "api/result.hpp"
#include "command.hpp"
#include "console.hpp"
#include "signals.hpp"

namespace lktrack::app {

/// Runs one of the library's jobs with a progress bar, ready to be interrupted, and says how it went.
/// `options` holds the defaults that only the command line has.
inline pipeline::Outcome run_in_foreground(decltype(track)& job, const Arguments& arguments,
                                           Options options) {
  for (const Setting& setting : arguments.settings) options.set(setting.name, setting.value);
  catch_interruptions();
  Control control;
  control.progress = [](const Progress& now) { show_progress({now.activity, now.done, now.total}); };
  control.cancelled = is_interrupted;
  control.log = story_logger();
  control.keep_tracks = false;
  control.process_ends = true;
  const Result result = job(arguments.inputs[0], options, control);
  log_report(result.impl().report);
  return result.impl().report.outcome();
}

}  // namespace lktrack::app
