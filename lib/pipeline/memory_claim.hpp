#pragma once

#include <string>

#include "pipeline/job.hpp"
#include "pipeline/memory_limits.hpp"

namespace lktrack::pipeline {

/// A job's share of the host's memory. It is checked before anything large is allocated, since PoCL aborts
/// when an allocation fails, and a cgroup kills without a word.
class MemoryClaim {
 public:
  struct Frames {
    std::string name;  ///< Of the input.
    int width = 0;
    int height = 0;
    std::int64_t count = INT64_MAX;
    std::int64_t supply_bytes = 0;  ///< What it takes to decode and queue them.
  };

  /// Make it before the job's threads. The first two arguments must outlive it.
  MemoryClaim(const JobOptions& options, const JobHooks& hooks,
              std::vector<MemoryLimit> limits = memory_limits());
  MemoryClaim(const MemoryClaim&) = delete;
  MemoryClaim& operator=(const MemoryClaim&) = delete;
  ~MemoryClaim();

  /// Whether OpenCL should not be started until take() has passed.
  bool is_scarce() const;

  /// Throws DeviceError with the figure if the frames do not fit, or DeviceMemoryError if they would without
  /// the other clips of a batch. Returns as much of `wanted` as can be had on top, for speed.
  std::int64_t take(const Frames& frames, std::int64_t wanted = 0);

  /// For an allocation that fails all the same. Throws DeviceMemoryError if a `ulimit` is the likely cause.
  void blame_a_limit() const;

 private:
  /// What is left under a limit once the process has OpenCL running. It may be negative.
  std::int64_t room(const MemoryLimit& limit) const;
  const MemoryLimit& tightest() const;
  std::int64_t need(const Frames& frames, bool gpu) const;
  bool tracks_on_discrete_gpu() const;
  [[noreturn]] void refuse(const Frames& frames, std::int64_t bytes) const;

  const JobOptions& options_;
  const JobHooks& hooks_;
  std::vector<MemoryLimit> limits_;
  MemoryUse base_;
  std::int64_t taken_ = 0;
};

}  // namespace lktrack::pipeline
