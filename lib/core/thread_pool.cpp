#include "core/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>

#include "core/cpu_count.hpp"

namespace lktrack {
inline namespace core {

/// It lives on its caller's stack. The pool's mutex guards `free_seats` and `working`.
struct ThreadPool::Loop {
  const std::function<void(int, int)>& work;
  int count, chunk, ranges, seats;
  int free_seats = seats;
  int working = 0;
  std::atomic<int> next_range = 0;
  std::mutex failure_mutex{};
  int failed_range = ranges;
  std::exception_ptr failure{};

  void drain() noexcept {
    for (int range = next_range++; range < ranges; range = next_range++) {
      try {
        const int first = range * chunk;
        work(first, first + std::min(chunk, count - first));
      } catch (...) {
        fail(range);
      }
    }
  }

  /// Ranges are taken in order, so all before this one still run, and the first failure is always found.
  void fail(int range) {
    next_range = ranges;
    const std::lock_guard lock(failure_mutex);
    if (range > failed_range) return;
    failed_range = range;
    failure = std::current_exception();
  }
};

ThreadPool::ThreadPool(int max_workers) : max_workers_(max_workers) {
  workers_.reserve(max_workers);
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  loop_offered_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

ThreadPool& ThreadPool::shared() {
  // Never destroyed: a job may still run at exit, and a forked child has no workers to join.
  static auto* const pool = new ThreadPool(usable_cores() - 1);
  return *pool;
}

void ThreadPool::for_each_range(int count, int chunk, int threads,
                                const std::function<void(int, int)>& work) {
  const int ranges = count > 0 ? (count - 1) / chunk + 1 : 0;
  Loop loop{work, count, chunk, ranges, std::min({threads - 1, ranges - 1, max_workers_})};
  if (loop.seats > 0) offer(loop);
  loop.drain();
  if (loop.seats > 0) withdraw(loop);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void ThreadPool::offer(Loop& loop) {
  {
    const std::lock_guard lock(mutex_);
    try {
      while (std::ssize(workers_) < std::min(demand_ + loop.seats, max_workers_)) {
        workers_.emplace_back([this] { serve(); });
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads give the same result.
    }
    open_loops_.push_back(&loop);
    demand_ += loop.seats;
  }
  for (int seat = 0; seat < loop.seats; ++seat) loop_offered_.notify_one();
}

void ThreadPool::withdraw(Loop& loop) {
  std::unique_lock lock(mutex_);
  std::erase(open_loops_, &loop);
  demand_ -= loop.seats;
  worker_left_.wait(lock, [&] { return loop.working == 0; });
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    loop_offered_.wait(lock, [this] { return is_stopping_ || !open_loops_.empty(); });
    if (is_stopping_) return;
    Loop& loop = *open_loops_.front();
    if (--loop.free_seats == 0) open_loops_.erase(open_loops_.begin());
    ++loop.working;
    lock.unlock();
    loop.drain();
    lock.lock();
    std::erase(open_loops_, &loop);  // No range is left for another worker.
    if (--loop.working == 0) worker_left_.notify_all();
  }
}

}  // namespace core
}  // namespace lktrack
