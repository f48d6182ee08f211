#pragma once

#include <chrono>

namespace lktrack::pipeline {

/// Adds its own lifetime to a sum of seconds.
class Stopwatch {
 public:
  explicit Stopwatch(double& sum) : sum_(sum) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { sum_ += elapsed(); }

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  double& sum_;
  Clock::time_point start_ = Clock::now();
};

template <class Work>
decltype(auto) timed(double& sum, const Work& work) {
  const Stopwatch stopwatch(sum);
  return work();
}

}  // namespace lktrack::pipeline
