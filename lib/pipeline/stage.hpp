#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

namespace lktrack::pipeline {

/// A thread behind a bounded queue. If its work throws, the exception comes out of the next push() or
/// finish(), so a failure travels back along a chain of stages to whoever feeds the first.
template <class Item>
class Stage {
 public:
  /// The work's side of the queue.
  class Inbox {
   public:
    /// Waits for an item. Nothing means that there will be no more.
    std::optional<Item> pop() {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return !items_.empty() || closed_; });
      if (cancelled_) throw Cancelled();
      if (items_.empty()) return std::nullopt;
      std::optional<Item> item = std::move(items_.front());
      items_.pop_front();
      changed_.notify_all();
      return item;
    }

    bool has_item() {
      const std::lock_guard lock(mutex_);
      return !items_.empty();
    }

   private:
    friend Stage;
    struct Cancelled {};

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Item> items_;
    bool closed_ = false;
    bool cancelled_ = false;
    bool ended_ = false;
    std::exception_ptr failure_;
  };

  Stage(std::size_t capacity, std::function<void(Inbox&)> work)
      : capacity_(capacity), thread_([inbox = inbox_, work = std::move(work)] { run(*inbox, work); }) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  ~Stage() { stop(); }

  /// Cancels, and waits for the work to end.
  void stop() {
    cancel();
    if (thread_.joinable()) thread_.join();
  }

  /// For the thread that pushes.
  void set_capacity(std::size_t capacity) { capacity_ = capacity; }

  /// Waits for room in the queue.
  void push(Item item) {
    std::unique_lock lock(inbox_->mutex_);
    inbox_->changed_.wait(lock, [&] { return inbox_->items_.size() < capacity_ || inbox_->ended_; });
    if (inbox_->failure_) std::rethrow_exception(inbox_->failure_);
    if (inbox_->closed_ || inbox_->ended_) return;
    inbox_->items_.push_back(std::move(item));
    inbox_->changed_.notify_all();
  }

  /// Ends the input and waits for the work, asking `give_up` now and then. False if it gave up, or the stage
  /// was cancelled.
  bool finish(const std::function<bool()>& give_up = [] { return false; }) {
    std::unique_lock lock(inbox_->mutex_);
    if (inbox_->cancelled_) return false;
    inbox_->closed_ = true;
    inbox_->changed_.notify_all();
    while (!inbox_->changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return inbox_->ended_; })) {
      lock.unlock();
      if (give_up()) return false;
      lock.lock();
    }
    if (inbox_->failure_) std::rethrow_exception(inbox_->failure_);
    return true;
  }

  /// Drops what is queued or pushed later, and unwinds the work at its next pop().
  void cancel() {
    const std::lock_guard lock(inbox_->mutex_);
    inbox_->closed_ = inbox_->cancelled_ = true;
    inbox_->items_.clear();
    inbox_->changed_.notify_all();
  }

  /// Cancels, and no longer waits for the work, which must therefore own all that it uses.
  void abandon() {
    cancel();
    if (thread_.joinable()) thread_.detach();
  }

 private:
  static void run(Inbox& inbox, const std::function<void(Inbox&)>& work) {
    std::exception_ptr failure;
    try {
      work(inbox);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(inbox.mutex_);
    if (!inbox.cancelled_) inbox.failure_ = std::move(failure);
    inbox.ended_ = true;
    inbox.changed_.notify_all();
  }

  std::size_t capacity_;
  std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
  std::thread thread_;
};

}  // namespace lktrack::pipeline
