#pragma once

#include <algorithm>
#include <map>

#include "solver/solver.hpp"
#include "support/random.hpp"
#include "support/skip.hpp"
#include "synthetic/path_error.hpp"
#include "synthetic/shot.hpp"

/// Defines one test case for each back end, with `solver` in scope.
#define LKTRACK_SOLVER_TEST(function, name)  \
  static void function(Solver& solver);      \
  TEST_CASE(name " (CPU)") {                 \
    function(*make_solver(SolverKind::cpu)); \
  }                                          \
  TEST_CASE(name " (CUDA)", "[gpu]") {       \
    function(*cuda_solver_or_skip());        \
  }                                          \
  static void function(Solver& solver)

namespace lktrack::test {

using namespace solver;

inline std::shared_ptr<Solver> cuda_solver_or_skip() {
  if (const CudaDevices devices = list_cuda_devices(); devices.usable.empty()) skip(devices.why_none.c_str());
  return make_solver(SolverKind::cuda);
}

/// The shot as a problem at its true values, with the first frame fixed.
inline BundleProblem true_bundle(const Shot& shot) {
  const Footage footage = film(shot);
  BundleProblem problem;
  problem.intrinsics.camera = shot.camera;
  std::map<int, std::vector<BundleObservation>> tracks;
  for (int frame = 0; frame < shot.frames; ++frame) {
    const double own_focal = shot.focal ? shot.focal(frame) - shot.camera.fx : 0;
    problem.frames.push_back({inverse(shot.path(frame)), {own_focal, 0, 0}, frame == 0 ? 0 : free_pose});
    for (const Observation& seen : footage.frames[frame].observations) {
      tracks[footage.point_of_track[seen.track_id]].push_back({frame, seen.x, seen.y});
    }
  }
  for (const auto& [point, observations] : tracks) {
    if (observations.size() < 3) continue;
    const Vec3d local = problem.frames[observations[0].frame].cam_from_world * shot.points[point];
    problem.observations.insert(problem.observations.end(), observations.begin(), observations.end());
    problem.close_point({{local[0] / local[2], local[1] / local[2], 1}, 1 / local[2], observations[0].frame});
  }
  return problem;
}

inline BundleProblem disturbed(BundleProblem problem) {
  Random random(21);
  for (BundleFrame& frame : problem.frames) {
    if (frame.free != 0) frame.cam_from_world = random.pose(0.003, 0.01) * frame.cam_from_world;
  }
  for (BundlePoint& point : problem.points) {
    const Vec3d change = random.vector<3>(0.003);
    const Vec3d moved = point.bearing + Vec3d{change[0], change[1], 0};
    point.bearing = point.is_on_plane() ? moved : normalized(moved);
    point.inverse_depth += change[2];
  }
  return problem;
}

inline PathError pose_difference(const BundleProblem& a, const BundleProblem& b) {
  const auto path = [](const BundleProblem& problem) {
    std::vector<SE3d> poses;
    poses.reserve(problem.frames.size());
    for (const BundleFrame& frame : problem.frames) poses.push_back(inverse(frame.cam_from_world));
    return poses;
  };
  return path_error(path(a), path(b));
}

}  // namespace lktrack::test
