#pragma once

#include <condition_variable>
#include <mutex>

namespace lktrack::app {

/// Bounds how many clips run at a time. The bound can only fall.
class BatchPlaces {
 public:
  explicit BatchPlaces(int count) : count_(count) {}

  /// One clip's place, for which it waits.
  class Place {
   public:
    explicit Place(BatchPlaces& places) : places_(places) {
      std::unique_lock lock(places_.mutex_);
      places_.freed_.wait(lock, [&] { return places_.taken_ < places_.count_; });
      ++places_.taken_;
      count_ = places_.count_;
    }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

    ~Place() {
      const std::lock_guard lock(places_.mutex_);
      --places_.taken_;
      places_.freed_.notify_all();
    }

    bool is_alone() const { return count_ == 1; }

    /// Halves the bound that this clip started under. Returns the new one, or 0 if another clip has done so.
    int make_room() const {
      const std::lock_guard lock(places_.mutex_);
      const int half = (count_ + 1) / 2;
      return half < places_.count_ ? places_.count_ = half : 0;
    }

   private:
    BatchPlaces& places_;
    int count_ = 0;
  };

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  int count_;
  int taken_ = 0;
};

}  // namespace lktrack::app
