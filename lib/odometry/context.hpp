#pragma once

#include "odometry/frame_store.hpp"
#include "solver/solver.hpp"

namespace lktrack {

/// What every part of the odometry works with.
struct Context {
  const OdometryOptions& options;
  const FrameStore& frames;
  Solver& solver;
  /// For one small pose at a time, where the next question depends on the answer. The CPU has that answer
  /// sooner than a GPU can be asked.
  Solver& host_solver;
};

}  // namespace lktrack
