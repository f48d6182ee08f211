// The solver's updates on a batch, one thread an element.

#include <algorithm>

#include "cuda_solver.cuh"
#include "teams.cuh"

namespace lktrack::solver::cuda {
namespace {

struct IncrementPose {
  __device__ SE3d operator()(const SE3d& pose, const Vec6d& step) const { return incremented(pose, step); }
};

struct IncrementMatrixPose {
  bool orthonormalise;
  __device__ MatrixPose<double> operator()(const MatrixPose<double>& pose, const Vec6d& step) const {
    return incremented(pose, step, orthonormalise);
  }
};

struct Add {
  __device__ double operator()(double value, double step) const { return value + step; }
};

template <class Value, class Step>
struct UpdateJob {
  const Value* values;
  const Step* steps;
  Value* updated;
  std::size_t count;
};

template <class Value, class Step, class Update>
__global__ void update_kernel(UpdateJob<Value, Step> job, Update update) {
  const std::size_t i = std::size_t{blockIdx.x} * block_threads + threadIdx.x;
  if (i < job.count) job.updated[i] = update(job.values[i], job.steps[i]);
}

template <class Value, class Step, class Update>
void update_all(DeviceMemory& memory, std::span<Value> values, std::span<const Step> steps, Update update) {
  if (values.empty()) return;
  const auto job = memory.upload([&] {
    UpdateJob<Value, Step> placed{memory.input(values), memory.input(steps), nullptr, values.size()};
    memory.output(placed.updated, values.size());
    return placed;
  });
  update_kernel<<<(values.size() + block_threads - 1) / block_threads, block_threads, 0, memory.stream()>>>(
      job, update);
  memory.download();
  std::copy_n(memory.fetched(job.updated), values.size(), values.begin());
}

}  // namespace

void CudaSolver::increment_poses(std::span<SE3d> poses, std::span<const Vec6d> steps) {
  update_all(memory_, poses, steps, IncrementPose{});
}

void CudaSolver::increment_poses(std::span<MatrixPose<double>> poses, std::span<const Vec6d> steps,
                                 bool orthonormalise) {
  update_all(memory_, poses, steps, IncrementMatrixPose{orthonormalise});
}

void CudaSolver::add_steps(std::span<double> values, std::span<const double> steps) {
  update_all(memory_, values, steps, Add{});
}

}  // namespace lktrack::solver::cuda
