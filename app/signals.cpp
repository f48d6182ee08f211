#include "signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

namespace lktrack::app {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<long> first_signal_ms = 0;

/// `timeout` and `parallel` signal both the process and its group, so a repeat at once is the same request.
/// A terminal that closes is no request for haste, however often it says so.
void on_interruption(int signal) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const long ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  long first_ms = 0;
  if (first_signal_ms.compare_exchange_strong(first_ms, ms)) {
    first_signal = signal;
  } else if (ms - first_ms >= 1000 && signal != SIGHUP) {
    _exit(128 + signal);
  }
}

}  // namespace

void ignore_write_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void catch_interruptions() {
  struct sigaction action {};
  action.sa_handler = on_interruption;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

int caught_signal() {
  return first_signal;
}

}  // namespace lktrack::app
