#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace lktrack {
inline namespace core {

/// Workers that help with parallel loops, and sleep between them.
///
/// Any number of threads may run loops at once, and a loop's body may run another. The caller always works
/// on its own loop, so a loop finishes even if every worker is busy elsewhere.
class ThreadPool {
 public:
  /// Workers start when a loop first asks for them.
  explicit ThreadPool(int max_workers);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// The process's pool, with a worker for each usable core but the caller's.
  static ThreadPool& shared();

  /// Calls work(first, end) for the ranges of `chunk` items that cover 0 … count − 1, on at most `threads`
  /// threads, the caller's included. The ranges do not depend on the number of threads, so neither does a sum
  /// that is kept for each range.
  ///
  /// If `work` throws, later ranges may be skipped, and the caller gets the exception of the first range that
  /// threw, once no thread is inside `work`.
  void for_each_range(int count, int chunk, int threads, const std::function<void(int, int)>& work);

 private:
  struct Loop;

  void offer(Loop& loop);
  void withdraw(Loop& loop);
  void serve();

  std::mutex mutex_;
  std::condition_variable loop_offered_, worker_left_;
  std::vector<Loop*> open_loops_;  ///< Those with a free seat, oldest first.
  std::vector<std::thread> workers_;
  int max_workers_;
  int demand_ = 0;  ///< The workers that all running loops have asked for.
  bool is_stopping_ = false;
};

}  // namespace core
}  // namespace lktrack
