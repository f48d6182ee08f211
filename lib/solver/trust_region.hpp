#pragma once

#include "solver/bundle_problem.hpp"

namespace lktrack::solver {

/// The state of Levenberg-Marquardt. It lives with the back end, so that CUDA never asks the host.
struct TrustRegion {
  double damping = 0;  ///< λ: the Hessian's diagonal is multiplied by 1 + λ.
  double initial_cost = 0;
  double cost = 0;
  int current = 0;  ///< Which of the two copies of the unknowns is accepted. The other holds the trial.
  int iterations = 0;
  int rejections = 0;  ///< In a row.
  bool converged = false;

  /// A trial whose linear system could not be solved has an infinite cost.
  LKTRACK_HD void judge(double trial_cost, double tolerance) {
    ++iterations;
    converged = std::abs(cost - trial_cost) <= tolerance * cost;
    if (trial_cost < cost) {
      cost = trial_cost;
      current = 1 - current;
      damping = std::fmax(damping / 5, 1e-10);
      rejections = 0;
    } else {
      damping *= 8 << ++rejections;
      converged = converged || damping > 1e6;
    }
  }
};

/// Enough to fix a map's free scale, and too little to pass for knowledge of the intrinsics.
inline constexpr double covariance_damping = 1e-12;

}  // namespace lktrack::solver
