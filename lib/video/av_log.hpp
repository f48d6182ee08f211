#pragma once

#include <atomic>

namespace lktrack::video {

/// Hears the two signs of damage for which FFmpeg has no dependable flag: a demuxer's errors, and a decoder's
/// notice that it has patched a picture. It goes by a line's level and never by its words, which change
/// between versions. Put its address in the `opaque` field of a format or codec context. Once one exists,
/// FFmpeg prints nothing.
class DamageListener {
 public:
  DamageListener();
  DamageListener(const DamageListener&) = delete;
  DamageListener& operator=(const DamageListener&) = delete;
  ~DamageListener();

  void hear() { heard_ = true; }
  /// Whether there was a sign since the last call.
  bool take() { return heard_.exchange(false); }

 private:
  std::atomic<bool> heard_ = false;
};

/// Whether FFmpeg refused a picture for its size on this thread since the last call. It only chooses the
/// wording of a refusal.
bool take_oversize_report();

}  // namespace lktrack::video
