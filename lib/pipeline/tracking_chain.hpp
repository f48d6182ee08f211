#pragma once

#include <atomic>

#include "pipeline/fallback_tracker.hpp"
#include "pipeline/job_run.hpp"
#include "pipeline/solve_stage.hpp"
#include "pipeline/stereo/pair_check.hpp"

namespace lktrack::pipeline {

class LivePoses;

/// The way of every frame, whether it was decoded or pushed: tracking, and then solving and writing, which
/// have a thread each. A live job leaves the cores to its provisional poses, and solves when the frames end.
class TrackingChain {
 public:
  explicit TrackingChain(JobRun& run);
  ~TrackingChain();

  GpuChoice gpu() const { return tracker_.gpu(); }

  /// Call it before the first frame.
  void begin(const video::ClipInfo& clip);

  // These three belong to one thread, which need not be the job's. The last two return the frames whose
  // tracks have become final.
  ImageAllocator open_tracker();
  std::vector<SharedTracks> track(Frame frame);
  std::vector<SharedTracks> close_tracker();
  /// In place of track(), in a live job that has fallen behind.
  void drop(const Frame& frame);

  /// Tells the hooks how many frames are tracked.
  void show_progress() const;
  /// After an interruption, spares the tracker from waiting for a solve that nobody needs.
  void drop_needless_solve();
  /// Waits for the writer and the solver, once the tracker is closed.
  void finish();
  /// Instead of finish(), once the tracker has stopped on a DeviceError.
  void save_tracks_so_far();
  void warn_of_untracked_points();

 private:
  bool solve_is_needless() const;
  void solve_postponed();
  std::size_t queued_frames() const;
  std::vector<SharedTracks> hand_on(std::vector<FrameTracks> frames);
  void write(Stage<SharedTracks>::Inbox& inbox);

  JobRun& run_;
  JobReport& report_;  // Each stage writes its own fields.
  const tracking::TrackerOptions tracker_options_;
  std::atomic<std::int64_t> tracked_frames_ = 0;
  std::int64_t first_frame_ = 0, last_frame_ = 0;
  FallbackTracker tracker_;
  std::optional<PairCheck> pair_check_;
  std::unique_ptr<SolveStage> solver_;
  std::unique_ptr<LivePoses> live_;
  std::optional<io::TrackSpool> postponed_;  ///< What a live job has yet to solve.
  Stage<SharedTracks> writer_;
};

}  // namespace lktrack::pipeline
