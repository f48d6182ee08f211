#pragma once

#include <atomic>

namespace lktrack::video {

/// Hears the damage that FFmpeg reports only in its log: a demuxer that lost its place, or a decoder that
/// patched over part of a picture. Put its address in the `opaque` field of a format or codec context.
/// Once one exists, FFmpeg prints nothing.
class DamageListener {
 public:
  DamageListener();
  DamageListener(const DamageListener&) = delete;
  DamageListener& operator=(const DamageListener&) = delete;
  ~DamageListener();

  void hear() { heard_ = true; }
  /// Whether there was damage since the last call.
  bool take() { return heard_.exchange(false); }

 private:
  std::atomic<bool> heard_ = false;
};

/// Whether FFmpeg refused a picture for its size on this thread since the last call.
bool take_oversize_report();

}  // namespace lktrack::video
