#pragma once

#include "pipeline/job.hpp"
#include "pipeline/repair.hpp"
#include "pipeline/stage.hpp"

namespace lktrack::pipeline {

using SharedTracks = std::shared_ptr<const FrameTracks>;

/// Odometry on its own thread, which creates the solver's context at once.
class SolveStage {
 public:
  SolveStage(const JobOptions& options, const JobHooks& hooks, std::size_t capacity,
             const GpuChoice& gpu = {});

  /// Call it before the first frame. `trusted` are sorted ids.
  void set_up(const CameraSetup& setup, std::vector<std::int64_t> trusted = {});
  void push(SharedTracks frame) { stage_.push(std::move(frame)); }

  /// Fills in the solution, the solver, its warnings and its seconds, unless `is_needless` comes true first.
  void finish(JobReport& report, const std::function<bool()>& is_needless);
  /// Drops the solve. Unless the process is about to end, the destructor waits for the step in progress.
  void give_up() { process_ends_ ? stage_.abandon() : stage_.cancel(); }

 private:
  struct State {
    /// Reads the files that the solve needs, so that a fault in one is found before the work starts.
    explicit State(const JobOptions& options);

    Repair repair;
    CameraSetup setup{};
    Solution solution{};
    std::string solver{};
    std::vector<std::string> warnings{};
    std::shared_ptr<const Telemetry> telemetry;
    StageSeconds seconds{};
  };

  bool process_ends_;
  bool measures_tracks_;
  bool has_chosen_tracks_;
  std::shared_ptr<State> state_;
  Stage<SharedTracks> stage_;
};

}  // namespace lktrack::pipeline
