#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

namespace lktrack {
inline namespace core {

/// A thread that does one task at a time while its owner goes on. Unlike std::async it keeps its thread, for
/// tasks that take little longer than starting one. Its destructor waits for the task.
class Worker {
 public:
  /// Only when it is not busy.
  void start(std::packaged_task<void()> task) {
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
    done_ = task.get_future();
    {
      const std::lock_guard lock(mutex_);
      task_ = std::move(task);
    }
    posted_.notify_one();
  }

  /// From start() until wait(), however soon the task ends.
  bool is_busy() const { return done_.valid(); }
  /// Throws what the task threw.
  void wait() { std::exchange(done_, {}).get(); }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (posted_.wait(lock, stop, [this] { return task_.valid(); })) {
      std::packaged_task<void()> task = std::move(task_);
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::packaged_task<void()> task_;
  std::future<void> done_;
  std::jthread thread_;  ///< Last, so that it ends first.
};

}  // namespace core
}  // namespace lktrack
