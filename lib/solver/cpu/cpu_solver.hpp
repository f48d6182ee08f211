#pragma once

#include <cstddef>
#include <vector>

#include "solver/solver.hpp"

namespace lktrack::solver {

class CpuSolver final : public Solver {
 public:
  std::string name() const override { return "cpu"; }
  BundleStats adjust(BundleProblem& problem, const BundleOptions& options) override;
  void refine_poses(PoseProblem& problem, const PoseOptions& options) override;
  void increment_poses(std::span<SE3d> poses, std::span<const Vec6d> steps) override;
  void increment_poses(std::span<MatrixPose<double>> poses, std::span<const Vec6d> steps,
                       bool orthonormalise) override;
  void add_steps(std::span<double> values, std::span<const double> steps) override;

 private:
  /// Holds a window's workspace, so that each keyframe does not fault in fresh pages.
  std::vector<std::byte> reused_memory_;
};

}  // namespace lktrack::solver
