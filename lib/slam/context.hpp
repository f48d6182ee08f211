#pragma once

#include "core/solution.hpp"
#include "scene/map.hpp"
#include "solver/solver.hpp"

namespace lktrack::slam {

using scene::CameraState;
using scene::FrameStore;
using scene::Keyframe;
using scene::Keypoint;
using scene::Keypoints;
using scene::Landmark;
using scene::Map;
using scene::PosedFrame;
using scene::TrackIndex;

/// What every part of the odometry works with.
struct Context {
  const CameraSetup& options;
  const FrameStore& frames;
  solver::Solver& solver;
  /// For one small pose at a time, where the next question depends on the answer. The CPU has that answer
  /// sooner than a GPU can be asked.
  solver::Solver& host_solver;
};

}  // namespace lktrack::slam
