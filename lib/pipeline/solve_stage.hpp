#pragma once

#include "odometry/odometry.hpp"
#include "pipeline/job.hpp"
#include "pipeline/stage.hpp"

namespace lktrack {

using SharedTracks = std::shared_ptr<const FrameTracks>;

/// Odometry on its own thread, which creates the solver's context at once.
class SolveStage {
 public:
  SolveStage(const JobOptions& options, std::size_t capacity);

  /// Call it before the first frame.
  void set_up(const OdometryOptions& setup) { state_->setup = setup; }
  void push(SharedTracks frame) { stage_.push(std::move(frame)); }

  /// Fills in the solution, the solver and its seconds, unless `give_up` comes true first.
  void finish(JobReport& report, const std::function<bool()>& give_up);
  void abandon() { stage_.abandon(); }

 private:
  struct State {
    OdometryOptions setup;
    Solution solution;
    std::string solver;
    StageSeconds seconds;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
  Stage<SharedTracks> stage_;
};

}  // namespace lktrack
