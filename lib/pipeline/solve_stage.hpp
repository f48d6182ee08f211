#pragma once

#include "pipeline/job.hpp"
#include "pipeline/stage.hpp"
#include "slam/odometry.hpp"

namespace lktrack::pipeline {

using SharedTracks = std::shared_ptr<const FrameTracks>;

/// Odometry on its own thread, which creates the solver's context at once.
class SolveStage {
 public:
  SolveStage(const JobOptions& options, std::size_t capacity);

  /// Call it before the first frame.
  void set_up(const CameraSetup& setup) { state_->setup = setup; }
  void push(SharedTracks frame) { stage_.push(std::move(frame)); }

  /// Fills in the solution, the solver and its seconds, unless `give_up` comes true first.
  void finish(JobReport& report, const std::function<bool()>& give_up);
  void abandon() { stage_.abandon(); }

 private:
  struct State {
    CameraSetup setup;
    Solution solution;
    std::string solver;
    StageSeconds seconds;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
  Stage<SharedTracks> stage_;
};

}  // namespace lktrack::pipeline
