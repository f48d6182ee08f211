#pragma once

#include "device_memory.cuh"
#include "solver/solver.hpp"

namespace lktrack::solver::cuda {

class CudaSolver final : public Solver {
 public:
  explicit CudaSolver(const CudaDevice& device);

  std::string name() const override { return "cuda (" + device_name_ + ")"; }
  BundleStats adjust(BundleProblem& problem, const BundleOptions& options) override;
  void refine_poses(PoseProblem& problem, const PoseOptions& options) override;
  void increment_poses(std::span<SE3d> poses, std::span<const Vec6d> steps) override;
  void increment_poses(std::span<MatrixPose<double>> poses, std::span<const Vec6d> steps,
                       bool orthonormalise) override;
  void add_steps(std::span<double> values, std::span<const double> steps) override;

 private:
  std::string device_name_;
  bool has_watchdog_;
  DeviceMemory memory_;
  int multiprocessors_ = 0;
};

}  // namespace lktrack::solver::cuda
