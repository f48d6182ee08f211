#include "solver/cpu/cpu_solver.hpp"
#include "solver/cpu/parallel.hpp"
#include "solver/pose_steps.hpp"

namespace lktrack::solver {
namespace {

template <bool General>
LKTRACK_VECTORISED void refine_frame(const PoseInput& input, PoseFrame& frame) {
  frame = refined_pose<General>(SoloTeam{}, input, frame);
}

}  // namespace

void CpuSolver::refine_poses(PoseProblem& problem, const PoseOptions& options) {
  check_cameras(problem.observations, problem.other_cameras);
  const auto refine = problem.is_general() ? refine_frame<true> : refine_frame<false>;
  const PoseInput input{problem.camera, options, problem.points.data(), problem.observations.data(),
                        problem.other_cameras.data()};
  ThreadPool::shared().for_each_range(static_cast<int>(problem.frames.size()), 1,
                                      threads_for(problem.observations.size()),
                                      [&](int frame, int /*end*/) { refine(input, problem.frames[frame]); });
}

void CpuSolver::increment_poses(std::span<SE3d> poses, std::span<const Vec6d> steps) {
  for (std::size_t i = 0; i < poses.size(); ++i) poses[i] = incremented(poses[i], steps[i]);
}

void CpuSolver::increment_poses(std::span<MatrixPose<double>> poses, std::span<const Vec6d> steps,
                                bool orthonormalise) {
  for (std::size_t i = 0; i < poses.size(); ++i) poses[i] = incremented(poses[i], steps[i], orthonormalise);
}

void CpuSolver::add_steps(std::span<double> values, std::span<const double> steps) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += steps[i];
}

}  // namespace lktrack::solver
