#pragma once

#include "tracking/track_assembler.hpp"
#include "tracking/transition_finder.hpp"

namespace lktrack::tracking {

/// Passes the device's records to an assembler, and ends all tracks at each dissolve or fade. A transition is
/// certain only once it is over, so the frames of a suspected one wait here.
class ShotSplitter {
 public:
  ShotSplitter(TrackAssembler assembler, int width, int height);

  /// As TrackAssembler's.
  void add(std::int64_t frame, double time, std::span<const Record> records, std::vector<FrameTracks>& done);
  void finish(std::vector<FrameTracks>& done);

 private:
  struct Waiting {
    std::int64_t frame = 0;
    double time = 0;
    std::vector<Record> records;
  };

  void split(const Transition& transition, std::vector<FrameTracks>& done);
  void release(std::int64_t keep, std::vector<FrameTracks>& done);

  TrackAssembler assembler_;
  TransitionFinder finder_;
  int width_;
  int height_;
  std::deque<Waiting> waiting_;
  std::int64_t added_ = 0;
};

}  // namespace lktrack::tracking
