#pragma once

#include <atomic>
#include <mutex>

#include "bindings.hpp"

namespace lktrack::python {

/// Lets Python follow and stop a job whose own threads never take the GIL. It must outlive the job.
class Watch {
 public:
  Control control();
  void cancel() { is_cancelled_ = true; }

  /// Runs `work` on another thread, while this one handles signals and calls `progress`, which may be None.
  /// If either raises, the job is cancelled, and the exception goes on once `work` has ended.
  void run(const std::function<void()>& work, nb::handle progress);

  /// Calls `progress` if there is news.
  void report(nb::handle progress);

 private:
  std::atomic<bool> is_cancelled_ = false;
  std::mutex mutex_;
  std::vector<Progress> news_;  ///< The latest of each activity since the last report.
};

}  // namespace lktrack::python
