// Motion-only refinement, one block a frame.

#include <algorithm>

#include "cuda_solver.cuh"
#include "solver/pose_steps.hpp"
#include "teams.cuh"

namespace lktrack::solver::cuda {
namespace {

struct PoseJob {
  PoseInput input;
  const PoseFrame* frames;
  PoseFrame* refined;
};

template <bool General>
__global__ void __launch_bounds__(block_threads) refine_poses_kernel(const __grid_constant__ PoseJob job) {
  const PoseFrame frame = refined_pose<General>(BlockTeam(), job.input, job.frames[blockIdx.x]);
  if (threadIdx.x == 0) job.refined[blockIdx.x] = frame;
}

}  // namespace

void CudaSolver::refine_poses(PoseProblem& problem, const PoseOptions& options) {
  check_cameras(problem.observations, problem.other_cameras);
  if (problem.frames.empty()) return;
  const PoseJob job = memory_.upload([&] {
    PoseJob placed{{problem.camera, options, memory_.input(problem.points),
                    memory_.input(problem.observations), memory_.input(problem.other_cameras)},
                   memory_.input(problem.frames),
                   nullptr};
    memory_.output(placed.refined, problem.frames.size());
    return placed;
  });
  const auto kernel = problem.is_general() ? refine_poses_kernel<true> : refine_poses_kernel<false>;
  kernel<<<problem.frames.size(), block_threads, 0, memory_.stream()>>>(job);
  memory_.download();
  std::copy_n(memory_.fetched(job.refined), problem.frames.size(), problem.frames.begin());
}

}  // namespace lktrack::solver::cuda
