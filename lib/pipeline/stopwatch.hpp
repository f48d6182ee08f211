#pragma once

#include <chrono>

namespace lktrack::pipeline {

/// The seconds since it was made.
class Timer {
 public:
  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Adds its own lifetime to a sum of seconds.
class Stopwatch {
 public:
  explicit Stopwatch(double& sum) : sum_(sum) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { sum_ += timer_.elapsed(); }

 private:
  double& sum_;
  Timer timer_;
};

template <class Work>
decltype(auto) timed(double& sum, const Work& work) {
  const Stopwatch stopwatch(sum);
  return work();
}

}  // namespace lktrack::pipeline
