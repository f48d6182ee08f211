#pragma once

#include <algorithm>

#include "slam/context.hpp"
#include "synthetic/path_error.hpp"
#include "synthetic/shot.hpp"

namespace lktrack::test {

using namespace slam;

inline CameraSetup calibrated(const Shot& shot) {
  CameraSetup options;
  options.camera = shot.camera;
  options.known = KnownIntrinsics::all;
  return options;
}

inline CameraSetup uncalibrated(const Shot& shot) {
  CameraSetup options;
  options.camera = usual_camera(shot.camera.width, shot.camera.height);
  return options;
}

/// For testing one stage by itself.
struct OwnContext {
  CameraSetup setup{pinhole_camera, KnownIntrinsics::all, false, 0.0};
  Options options;
  FrameStore frames{setup};
  std::shared_ptr<solver::Solver> solver = solver::make_solver(solver::SolverKind::cpu);
  Stats stats;
  Log log;
  Context context{setup, options, frames, *solver, *solver, stats, log};
};

inline Solution solve(const std::vector<FrameTracks>& frames, const CameraSetup& options,
                      solver::SolverKind kind = solver::SolverKind::cpu) {
  Odometry odometry(options, solver::make_solver(kind));
  for (const FrameTracks& frame : frames) odometry.add(frame);
  return odometry.finish();
}

inline Solution solve(const Shot& shot, const CameraSetup& options,
                      solver::SolverKind kind = solver::SolverKind::cpu) {
  return solve(film(shot).frames, options, kind);
}

/// Over the solved frames of one segment.
inline PathError error_of(const Solution& solution, const Shot& shot, int segment = 0) {
  std::vector<SE3d> estimate, truth;
  for (const FramePose& pose : solution.frames) {
    if (!pose.solved || pose.segment != segment) continue;
    estimate.push_back(pose.world_from_camera);
    truth.push_back(shot.path(static_cast<double>(pose.frame)));
  }
  return path_error(estimate, truth);
}

inline int count_solved(const Solution& solution) {
  return static_cast<int>(std::count_if(solution.frames.begin(), solution.frames.end(),
                                        [](const FramePose& pose) { return pose.solved; }));
}

/// Whether the frames from `first` to `last` are all solved and have this motion.
inline bool has_motion(const Solution& solution, int first, int last, Motion motion) {
  return std::all_of(solution.frames.begin() + first, solution.frames.begin() + last + 1,
                     [&](const FramePose& pose) { return pose.solved && pose.motion == motion; });
}

inline bool warns_of(const Solution& solution, const std::string& words) {
  return std::any_of(solution.warnings.begin(), solution.warnings.end(),
                     [&](const std::string& warning) { return warning.find(words) != std::string::npos; });
}

/// A camera with square pixels and its principal point in the middle, as self-calibration assumes.
inline Camera plain_camera(double focal, CameraModel model = CameraModel::pinhole, double k1 = 0,
                           double k2 = 0) {
  return {model, 640, 480, focal, focal, 319.5, 239.5, {k1, k2}};
}

/// From 0 to 1 between the frames `first` and `last`, starting and ending at rest.
inline double eased(double frame, double first, double last) {
  const double t = std::clamp((frame - first) / (last - first), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

}  // namespace lktrack::test
