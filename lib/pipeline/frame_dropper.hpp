#pragma once

namespace lktrack::pipeline {

/// Decides which frames of a live source to pass over. A source that only runs ahead of its own clock, as a
/// file in a pipe does, loses none: a frame goes only if the work has fallen behind that clock, and a newer
/// one waits.
class FrameDropper {
 public:
  /// Times are in seconds. `now` is on a steady clock, and `time` on the source's.
  bool should_drop(double now, double time, bool was_awaited, bool has_successor) {
    constexpr double most_delay = 0.25;
    // The first frame may have to wait for the kernels, which says nothing about the later ones.
    if (++frames_ <= 2 || was_awaited) offset_ = now - time;
    return has_successor && now - time - offset_ > most_delay;
  }

 private:
  long frames_ = 0;
  double offset_ = 0;
};

}  // namespace lktrack::pipeline
