#pragma once

// Bundle adjustment: the poses, points and intrinsics that minimise the reprojection error.

#include <vector>

#include "camera/unknowns.hpp"
#include "math/se3.hpp"
#include "scene/observation.hpp"

namespace lktrack::solver {

struct BundleFrame {
  SE3d cam_from_world;
  Vec3d lens;                 ///< This frame's additions to the shared focal length, k1 and k2.
  FreeMask free = free_pose;  ///< Without free_translation the camera's centre stays where it is.
};

/// The point (u, v, 1)/ρ in the camera frame of its anchor. ρ = 0 is a point at infinity.
struct BundlePoint {
  Vec3d uv_rho{0, 0, 1};
  int anchor = 0;
  float weight = 1;  ///< Multiplies its squared residuals.
  float rho_prior = 0;
  float rho_prior_weight = 0;  ///< In px² for a unit of ρ², like every prior's weight.
};

using BundleObservation = scene::KeyframeObservation;

struct SharedIntrinsics {
  Camera camera;
  double readout = 0;  ///< In seconds.
  FreeMask free = 0;   ///< Bits by Intrinsic.
  Vec6d prior;
  Vec6d prior_weight;
};

struct BundleProblem {
  SharedIntrinsics intrinsics;
  std::vector<BundleFrame> frames;
  double own_focal_weight = 0;  ///< Of a prior that holds each frame's own focal length where it started.
  std::vector<BundlePoint> points;
  /// Point p owns observations[point_start[p]] up to point_start[p + 1], in rising order of frame.
  std::vector<int> point_start{0};
  std::vector<BundleObservation> observations;

  /// Adds a point that owns the observations appended since the previous point.
  void close_point(const BundlePoint& point) {
    points.push_back(point);
    point_start.push_back(static_cast<int>(observations.size()));
  }
};

enum class LinearSolver { automatic, dense, pcg };

struct BundleOptions {
  int max_iterations = 20;
  double loss_scale = 0;    ///< Of the Cauchy loss, in pixels. 0 is plain least squares.
  double tolerance = 1e-6;  ///< Stop when a step lowers the cost by less than this share.
  double initial_damping = 1e-4;
  LinearSolver linear_solver = LinearSolver::automatic;
  int max_pcg_iterations = 300;
  double pcg_tolerance = 1e-3;          ///< The relative residual at which PCG stops.
  bool intrinsics_information = false;  ///< Fill in BundleStats::intrinsics_information. Implies `dense`.
};

struct BundleStats {
  double initial_cost = 0;  ///< Half the sum of the losses and priors.
  double final_cost = 0;
  int iterations = 0;
  bool converged = false;
  bool used_pcg = false;
  std::vector<float> errors;           ///< Each observation's reprojection distance, in pixels.
  std::vector<float> rho_information;  ///< 1/variance of each ρ under 1 px of noise, with the poses known.
  /// The inverse covariance of the free shared intrinsics under 1 px of noise, priors included, with
  /// everything else marginalised.
  Matrix<double, 6, 6> intrinsics_information;
};

}  // namespace lktrack::solver
