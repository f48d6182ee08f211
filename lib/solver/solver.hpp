#pragma once

#include <span>
#include <string>

#include "solver/backend.hpp"
#include "solver/bundle_problem.hpp"
#include "solver/increment.hpp"
#include "solver/pose_problem.hpp"

namespace lktrack::solver {

/// What both back ends do. They compile the same steps and differ only in rounding. Every sum has a fixed
/// order, so a back end repeats its own results exactly.
class Solver {
 public:
  virtual ~Solver() = default;

  virtual std::string name() const = 0;

  /// Levenberg-Marquardt on all that is free. Each point comes back relative to its anchor's new pose.
  virtual BundleStats adjust(BundleProblem& problem, const BundleOptions& options) = 0;

  /// Robust Gauss-Newton on each frame by itself.
  virtual void refine_poses(PoseProblem& problem, const PoseOptions& options) = 0;

  // The updates by themselves, for a batch. There is one step for each pose or value.
  virtual void increment_poses(std::span<SE3d> poses, std::span<const Vec6d> steps) = 0;
  virtual void increment_poses(std::span<MatrixPose<double>> poses, std::span<const Vec6d> steps,
                               bool orthonormalise) = 0;
  virtual void add_steps(std::span<double> values, std::span<const double> steps) = 0;
};

}  // namespace lktrack::solver
