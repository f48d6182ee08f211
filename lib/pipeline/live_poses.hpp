#pragma once

#include <deque>
#include <future>

#include "io/output_file.hpp"
#include "pipeline/job.hpp"
#include "pipeline/stage.hpp"
#include "slam/live/provisional_tracker.hpp"

namespace lktrack::pipeline {

/// Gives each frame a provisional pose on the caller's thread, while a map is built on another. Which state
/// of the map poses a frame follows from the frames' times, so the load never changes a pose.
class LivePoses {
 public:
  /// The hooks must outlive it.
  LivePoses(const CameraSetup& setup, const JobHooks& hooks, bool prints);

  void add(const FrameTracks& latest);
  void drop(const Frame& frame);

 private:
  using Snapshot = std::shared_ptr<const slam::MapSnapshot>;
  using Mapping = std::packaged_task<Snapshot()>;

  void announce(const ProvisionalPose& pose);

  const JobHooks& hooks_;
  std::optional<io::OutputFile> lines_;
  const slam::LiveOptions options_{};
  slam::ProvisionalTracker tracker_;
  slam::RollingMapper mapper_;
  std::deque<std::pair<double, std::future<Snapshot>>> coming_;  ///< With the time of the frame.
  Snapshot snapshot_;
  Stage<Mapping> mapping_;
};

}  // namespace lktrack::pipeline
