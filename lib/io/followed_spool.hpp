#pragma once

#include "core/followed.hpp"
#include "core/spool.hpp"

namespace lktrack::io {

/// Keeps the frames of `follow` or `plane` in a temporary file, so that each output can read them.
class FollowedSpool {
 public:
  /// Every frame has as many points as the first.
  void add(const FollowedFrame& frame);

  std::int64_t size() const { return frames_; }
  /// In the order in which they were added.
  FollowedFrame at(std::int64_t position) const;

 private:
  Spool spool_;
  std::int64_t frames_ = 0;
  std::size_t points_ = 0;
};

}  // namespace lktrack::io
