#pragma once

// Bundle adjustment: the poses, points and intrinsics that minimise the reprojection error.
//
// A frame is one pose of a body that carries cameras. Camera 0 defines the body's axes, and is the one whose
// intrinsics can be estimated. A frame need not see through it, so the frames of another sequence can use a
// camera of their own.

#include <stdexcept>
#include <vector>

#include "camera/rig_camera.hpp"
#include "camera/unknowns.hpp"
#include "scene/observation.hpp"
#include "scene/pose_prior.hpp"

namespace lktrack::solver {

struct BundleFrame {
  SE3d cam_from_world;        ///< Of camera 0, which is the body.
  Vec3d lens;                 ///< This frame's additions to its cameras' focal length, k1 and k2.
  FreeMask free = free_pose;  ///< Without free_translation the camera's centre stays where it is.
};

/// The point bearing/ρ in the frame of its anchor's camera 0. ρ = 0 is a point at infinity.
struct BundlePoint {
  /// Either (u, v, 1), which suits what lies in front, or a unit vector in any direction. It keeps its form.
  Vec3d bearing{0, 0, 1};
  double inverse_depth = 1;  ///< ρ
  int anchor = 0;
  float weight = 1;  ///< Multiplies its squared residuals.
  float rho_prior = 0;
  float rho_prior_weight = 0;  ///< In px² for a unit of ρ², like every prior's weight.

  LKTRACK_HD bool is_on_plane() const { return bearing[2] == 1; }
};

using BundleObservation = scene::KeyframeObservation;
using scene::PosePrior;

/// Of camera 0.
struct SharedIntrinsics {
  Camera camera;
  double readout = 0;  ///< In seconds.
  FreeMask free = 0;   ///< Bits by Intrinsic.
  IntrinsicVector prior;
  IntrinsicVector prior_weight;
};

struct BundleProblem {
  SharedIntrinsics intrinsics;
  std::vector<RigCamera> other_cameras;  ///< Cameras 1, 2, …
  std::vector<BundleFrame> frames;
  double own_focal_weight = 0;  ///< Of a prior that holds each frame's own focal length where it started.
  std::vector<BundlePoint> points;
  /// Point p owns observations[point_start[p]] up to point_start[p + 1], in rising order of frame.
  /// One frame can have several, through different cameras.
  std::vector<int> point_start{0};
  std::vector<BundleObservation> observations;
  std::vector<PosePrior> priors;

  /// Adds a point that owns the observations appended since the previous point.
  void close_point(const BundlePoint& point) {
    points.push_back(point);
    point_start.push_back(static_cast<int>(observations.size()));
  }
};

/// Throws std::invalid_argument if an observation names a camera that is neither 0 nor one of the others.
template <class Observations>
void check_cameras(const Observations& observations, const std::vector<RigCamera>& other_cameras) {
  for (const auto& seen : observations) {
    if (static_cast<std::size_t>(seen.camera) > other_cameras.size()) {
      throw std::invalid_argument("an observation names a camera that its problem does not have");
    }
  }
}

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
  /// Takes the products between frames, which are most of the work, in single precision, unless the problem
  /// has rigs or priors. That changes the steps a little and their goal not at all, since the gradient keeps
  /// its precision. Not with `intrinsics_information`.
  bool single_precision = false;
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
  IntrinsicMatrix intrinsics_information;
};

}  // namespace lktrack::solver
