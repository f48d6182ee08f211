#pragma once

#include "fixtures.hpp"
#include "synthetic/rig_shot.hpp"

namespace lktrack::test {

inline constexpr std::array linear_solvers{LinearSolver::dense, LinearSolver::pcg};

inline BundleOptions to_convergence(LinearSolver linear_solver, double loss_scale = 0) {
  return {.max_iterations = 60,
          .loss_scale = loss_scale,
          .tolerance = 1e-10,
          .linear_solver = linear_solver,
          .pcg_tolerance = 1e-8};
}

/// Adds the point as a unit bearing in the frame of its first observation, if it has three or more.
inline void add_bearing(BundleProblem& problem, const Vec3d& point,
                        const std::vector<BundleObservation>& track) {
  if (track.size() < 3) return;
  const Vec3d local = problem.frames[track[0].frame].cam_from_world * point;
  problem.observations.insert(problem.observations.end(), track.begin(), track.end());
  problem.close_point({normalized(local), 1 / norm(local), track[0].frame});
}

/// The shot as a problem at its true values, with the first frame fixed and the observations that `keep`
/// takes.
template <class Keep>
BundleProblem true_bundle(const RigShot& shot, Keep keep) {
  BundleProblem problem;
  problem.intrinsics.camera = shot.cameras[0].camera;
  problem.other_cameras.assign(shot.cameras.begin() + 1, shot.cameras.end());
  for (const SE3d& pose : shot.body_from_world) problem.frames.push_back({pose, {}, free_pose});
  problem.frames[0].free = 0;
  auto tracks = observations_of(shot);
  for (int point = 0; point < std::ssize(tracks); ++point) {
    std::erase_if(tracks[point], [&](const BundleObservation& seen) { return !keep(point, seen); });
    add_bearing(problem, shot.points[point], tracks[point]);
  }
  return problem;
}

inline BundleProblem true_bundle(const RigShot& shot) {
  return true_bundle(shot, [](int /*point*/, const BundleObservation& /*seen*/) { return true; });
}

/// The same scene, `scale` times as large about the world's origin.
inline BundleProblem scaled(BundleProblem problem, double scale) {
  for (BundleFrame& frame : problem.frames) frame.cam_from_world.translation *= scale;
  for (BundlePoint& point : problem.points) point.inverse_depth /= scale;
  return problem;
}

/// The largest difference between two frames' poses, with no alignment.
inline double largest_pose_error(const BundleProblem& a, const BundleProblem& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.frames.size(); ++i) {
    const double error = norm(log(a.frames[i].cam_from_world * inverse(b.frames[i].cam_from_world)));
    largest = std::isnan(error) ? HUGE_VAL : std::max(largest, error);
  }
  return largest;
}

/// A prior that measures all of a sensor's true pose.
inline PosePrior true_prior(const BundleProblem& truth, int frame, int reference,
                            const SE3d& body_from_sensor) {
  const auto world_from_sensor = [&](int i) {
    return inverse(truth.frames[i].cam_from_world) * body_from_sensor;
  };
  const SE3d base = reference == scene::world_reference ? SE3d{} : world_from_sensor(reference);
  return {frame, reference, inverse(base) * world_from_sensor(frame),
          scene::pose_information({1e4, 1e4, 1e4}, {1e3, 1e3, 1e3}), body_from_sensor};
}

}  // namespace lktrack::test
