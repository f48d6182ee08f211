#pragma once

namespace lktrack::app {

/// Makes a closed pipe or an overlong file an error from write(), where it would end the process unannounced.
void ignore_write_signals();

/// From now on SIGINT, SIGTERM and SIGHUP only set a flag, so that the work so far can be saved. Another of
/// the first two, a second or more later, ends the process at once. Under nohup, SIGHUP stays ignored.
void catch_interruptions();

/// The signal that was caught, or 0.
int caught_signal();

inline bool is_interrupted() {
  return caught_signal() != 0;
}

}  // namespace lktrack::app
