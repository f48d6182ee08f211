#pragma once

#include <future>
#include <utility>

namespace lktrack::follow {

/// Runs tasks one after another beside its caller, who can thus be one task ahead and no more. What a task
/// throws comes out of the next call. The destructor waits.
class Relay {
 public:
  template <class Task>
  void pass(Task task) {
    wait();
    running_ = std::async(std::launch::async, std::move(task));
  }

  void wait() {
    if (running_.valid()) running_.get();
  }

 private:
  std::future<void> running_;
};

}  // namespace lktrack::follow
