#pragma once

// Motion-only refinement of one frame by a team (see team.hpp).

#include "solver/increment.hpp"
#include "solver/pose_problem.hpp"
#include "solver/rig_reprojection.hpp"
#include "solver/team.hpp"

namespace lktrack::solver {

struct PoseInput {
  Camera camera;
  PoseOptions options;
  const PosePoint* points = nullptr;
  const PoseObservation* observations = nullptr;
  const RigCamera* other_cameras = nullptr;
};

inline constexpr int pose_unknowns = pose_size + 1;  // With the focal length.

struct PoseSums {
  Matd<pose_unknowns, pose_unknowns> hessian;
  Matd<pose_unknowns, 1> gradient;
  Vec3d inliers_squares_weights;
};

/// A vague depth smears the prediction along e = σ·∂pixel/∂ρ, so the residual's covariance is I + e·eᵀ.
/// This is its inverse square root.
LKTRACK_HD Mat2d depth_whitening(const Vec2d& smear) {
  const double spread = std::sqrt(1 + squared_norm(smear));
  return Mat2d::identity() - smear * transpose(smear) / (spread * (spread + 1));
}

template <bool General>
LKTRACK_HD auto reproject_observation(const PoseInput& input, const View& view, const PosePoint& point,
                                      const PoseObservation& seen) {
  if constexpr (General) {
    const RigCamera observer = seen.camera == 0 ? RigCamera{view.camera, {}}
                                                : with_own_lens(input.other_cameras[seen.camera - 1],
                                                                {view.camera.fx - input.camera.fx, 0, 0});
    return reproject_in_rig(view, observer, point.origin, point.direction, point.rho, {seen.x, seen.y});
  } else {
    return reproject(view, point.origin, point.direction, point.rho);
  }
}

template <bool General, class Team>
LKTRACK_HD PoseSums sum_pose_terms(const Team& team, const PoseInput& input, const PoseFrame& frame,
                                   const View& view, Loss loss) {
  PoseSums sums;
  for (int i = team.rank(); i < frame.observation_count; i += team.size()) {
    const PoseObservation seen = input.observations[frame.first_observation + i];
    const PosePoint& point = input.points[seen.point];
    const auto at = reproject_observation<General>(input, view, point, seen);
    if (!at.is_seen()) continue;
    const Mat2d whitening = depth_whitening(at.d_res_d_rho * double{point.rho_sigma});
    const Vec2d residual = whitening * at.residual({seen.x, seen.y});
    Matd<2, pose_unknowns> jacobian;
    jacobian.set_block(0, 0, at.d_res_d_pose);
    jacobian.set_block(0, pose_size, at.d_res_d_intrinsics.template block<2, 1>(0, focal_length));
    jacobian = whitening * jacobian;
    const double squared = squared_norm(residual);
    const double weight = point.weight * loss.slope(point.weight * squared);
    const auto weighted = weight * jacobian;
    add_product(sums.hessian, weighted, jacobian);
    add_product(sums.gradient, weighted, residual);
    const double inlier = squared < input.options.inlier_distance * input.options.inlier_distance ? 1 : 0;
    sums.inliers_squares_weights += {inlier, inlier * squared, weight};
  }
  team.sum(sums.hessian);
  team.sum(sums.gradient);
  team.sum(sums.inliers_squares_weights);
  return sums;
}

LKTRACK_HD void constrain_pose(PoseSums& sums, FreeMask free, double focal_weight, double off_prior) {
  sums.hessian(pose_size, pose_size) += focal_weight;
  sums.gradient[pose_size] += focal_weight * off_prior;
  LKTRACK_UNROLL
  for (int i = 0; i < pose_unknowns; ++i) {
    if ((free & bit(i)) != 0) continue;
    LKTRACK_UNROLL
    for (int j = 0; j < pose_unknowns; ++j) sums.hessian(i, j) = sums.hessian(j, i) = 0;
    sums.hessian(i, i) = 1;
    sums.gradient[i] = 0;
  }
}

LKTRACK_HD PoseFit describe_fit(const PoseSums& sums, FreeMask free) {
  const double inliers = sums.inliers_squares_weights[0];
  PoseFit fit{static_cast<int>(inliers), std::sqrt(sums.inliers_squares_weights[1] / std::fmax(inliers, 1.0)),
              HUGE_VAL};
  Matd<pose_unknowns, 3> rotation_columns, covariance;
  rotation_columns.set_block(0, 0, Mat3d::identity());
  if (solve_positive_definite(sums.hessian, rotation_columns, covariance)) {
    const bool turns = (free & free_rotation) != 0;
    fit.rotation_sigma = turns ? std::sqrt(covariance(0, 0) + covariance(1, 1) + covariance(2, 2)) : 0;
  }
  return fit;
}

/// Every member returns the same result. The weights depend on the pose, so there is no fixed cost to
/// test steps against: this is plain reweighted Gauss-Newton under a narrowing loss.
/// `General` is PoseProblem::is_general.
template <bool General, class Team>
LKTRACK_HD PoseFrame refined_pose(const Team& team, const PoseInput& input, PoseFrame frame) {
  const PoseOptions& options = input.options;
  const Vec3d pivot = centre_of(frame.cam_from_world);
  const double first_focal = frame.focal;
  SE3d cam_from_pivot{frame.cam_from_world.rotation, {}};
  Loss loss{std::fmax(options.initial_loss_scale, options.loss_scale)};
  for (int iteration = 0;; ++iteration) {
    const View view{to_matrix3(cam_from_pivot.rotation), cam_from_pivot.translation, pivot,
                    with_focal(input.camera, frame.focal)};
    PoseSums sums = sum_pose_terms<General>(team, input, frame, view, loss);
    constrain_pose(sums, frame.free, options.own_focal_weight, frame.focal - first_focal);
    Matd<pose_unknowns, 1> step;
    const bool solved = solve_positive_definite(sums.hessian, -sums.gradient, step);
    // −stepᵀ·gradient is the weighted sum of the points' squared movements.
    const bool settled =
        loss.scale == options.loss_scale &&
        -dot(step, sums.gradient) <= options.tolerance * options.tolerance * sums.inliers_squares_weights[2];
    if (!solved || settled || iteration == options.max_iterations) {
      frame.fit = describe_fit(sums, frame.free);
      break;
    }
    cam_from_pivot = incremented(cam_from_pivot, step.block<6, 1>(0, 0));
    frame.focal = std::fmax(frame.focal + step[pose_size], frame.focal / 2);
    loss.scale = std::fmax(loss.scale / 3, options.loss_scale);
  }
  frame.cam_from_world = cam_from_world_of(cam_from_pivot, pivot);
  return frame;
}

}  // namespace lktrack::solver
