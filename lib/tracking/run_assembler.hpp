#pragma once

#include <vector>

#include "core/frame.hpp"
#include "core/worker.hpp"
#include "tracking/shot_splitter.hpp"

namespace lktrack::tracking {

/// Turns the records of whole runs of frames into tracks. That takes about as long as launching a GPU's
/// kernels does, so it can be left to another thread, whose tracks then come out with the next run.
class RunAssembler {
 public:
  RunAssembler(ShotSplitter splitter, bool in_background);

  /// `records` has a row for each frame, and may be exchanged for an earlier run's, or for nothing.
  void add(const std::vector<Frame>& frames, GrayImage& records, std::vector<FrameTracks>& done);
  void finish(std::vector<FrameTracks>& done);

 private:
  void hand_over(std::vector<FrameTracks>& done);

  ShotSplitter splitter_;
  bool in_background_;
  GrayImage records_;  ///< Those that the worker reads.
  std::vector<FrameTracks> assembled_;
  Worker worker_;  ///< Last, so that it ends before what it uses.
};

}  // namespace lktrack::tracking
