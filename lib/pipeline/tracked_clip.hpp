#pragma once

#include <deque>

#include "io/result_reader.hpp"
#include "pipeline/job_run.hpp"
#include "tracking/describer.hpp"

namespace lktrack::pipeline {

/// The clip behind a track file. It restores what the tracker handed to the solver and the file lacks: the
/// frames without tracks, the exact times, and the descriptors.
class TrackedClip {
 public:
  /// Opens the clip, and fills in the report's.
  explicit TrackedClip(JobRun& run);

  /// For the solver, which takes the GPU that --tracker names.
  GpuChoice gpu() const;

  /// Hands out the restored frames in order. Throws InputError if the tracks have frames that the clip lacks.
  void replay(io::TrackTable table, const std::function<void(FrameTracks)>& take);
  /// Adds the clip's damage to the report, once that has its solution.
  void finish();

 private:
  void describe(const GrayImage& image, FrameTracks& tracks);
  void require_no_tracks(const FrameTracks& unpaired) const;

  JobRun& run_;
  video::Source source_;
  std::shared_ptr<DevicePool> devices_;
  std::deque<tracking::OpenClDeviceInfo> candidates_;  ///< From the one in use on.
  std::optional<tracking::Describer> describer_;
  bool is_open_ = false;
};

}  // namespace lktrack::pipeline
