#pragma once

// The steps of a bundle adjustment for its pose priors. A prior touches no point, so its terms go straight
// into the reduced system.

#include "solver/workspace.hpp"

namespace lktrack::solver {

struct PriorResidual {
  Vec6d value;
  Matd<6, 6> d_res_d_pose;
  Matd<6, 6> d_res_d_reference;  ///< Zero for a prior in the world.
};

LKTRACK_HD SE3d world_from_sensor(const View& view, const SE3d& body_from_sensor) {
  const Mat3d world_from_body = transpose(view.rotation);
  return {from_matrix(world_from_body) * body_from_sensor.rotation,
          view.pivot + world_from_body * (body_from_sensor.translation - view.translation)};
}

/// How a step (ω, τ) of the view turns the world's axes as the body carries them, and moves a point that it
/// carries: by φ = −Rᵀ·ω, and by φ × (point − pivot) − Rᵀ·τ.
LKTRACK_HD Matd<6, 6> d_carried_d_pose(const View& view, const Vec3d& point) {
  const Mat3d world_from_body = transpose(view.rotation);
  Matd<6, 6> jacobian;
  jacobian.set_block(0, 0, -world_from_body);
  jacobian.set_block(3, 0, skew(point - view.pivot) * world_from_body);
  jacobian.set_block(3, 3, -world_from_body);
  return jacobian;
}

/// `views` are indexed by frame. Moving the reference is the same as moving the sensor the opposite way.
LKTRACK_HD_CALLED PriorResidual prior_residual(const PosePrior& prior, const View* views) {
  const SE3d sensor = world_from_sensor(views[prior.frame], prior.body_from_sensor);
  const SE3d reference_from_world =
      prior.is_relative() ? inverse(world_from_sensor(views[prior.reference], prior.body_from_sensor))
                          : SE3d{};
  const SE3d predicted = reference_from_world * sensor;
  const Vec3d turn = to_rotation_vector(predicted.rotation * conjugate(prior.reference_from_sensor.rotation));
  PriorResidual result;
  result.value.set_block(0, 0, turn);
  result.value.set_block(3, 0, predicted.translation - prior.reference_from_sensor.translation);

  const Mat3d to_reference = to_matrix3(reference_from_world.rotation);
  Matd<6, 6> d_res_d_carried;
  d_res_d_carried.set_block(0, 0, inverse_left_jacobian(turn) * to_reference);
  d_res_d_carried.set_block(3, 3, to_reference);
  result.d_res_d_pose = d_res_d_carried * d_carried_d_pose(views[prior.frame], sensor.translation);
  if (prior.is_relative()) {
    result.d_res_d_reference =
        -d_res_d_carried * d_carried_d_pose(views[prior.reference], sensor.translation);
  }
  return result;
}

/// This member's share of the cost of the pose priors.
template <class Shape, class Team>
LKTRACK_HD double pose_priors_cost(const Team& team, const Workspace<Shape>& w, int copy) {
  double total = 0;
  for (int i = team.rank(); i < w.prior_count; i += team.size()) {
    const PosePrior& prior = w.priors[i];
    const Vec6d error = prior_residual(prior, w.views[copy]).value;
    total += Loss{prior.loss_scale}.value(dot(error, prior.information * error));
  }
  return total / 2;
}

/// For the end whose Jacobian is `own`.
LKTRACK_HD_CALLED PriorTerms prior_terms(const Matd<6, 6>& own, const Matd<6, 6>& other,
                                         const Matd<6, 6>& weight, const Vec6d& error) {
  const Matd<6, 6> weighted = transpose(own) * weight;
  return {weighted * own, weighted * other, weighted * error};
}

template <class Shape, class Team>
LKTRACK_HD void linearise_priors(const Team& team, const Workspace<Shape>& w, int current) {
  for (int i = team.rank(); i < w.prior_count; i += team.size()) {
    const PosePrior& prior = w.priors[i];
    PriorResidual at = prior_residual(prior, w.views[current]);
    keep_free_columns(at.d_res_d_pose, w.frames[prior.frame].free);
    if (prior.is_relative()) keep_free_columns(at.d_res_d_reference, w.frames[prior.reference].free);
    const Matd<6, 6> weight =
        Loss{prior.loss_scale}.slope(dot(at.value, prior.information * at.value)) * prior.information;
    w.prior_terms[2 * i] = prior_terms(at.d_res_d_pose, at.d_res_d_reference, weight, at.value);
    w.prior_terms[2 * i + 1] = prior_terms(at.d_res_d_reference, at.d_res_d_pose, weight, at.value);
  }
}

/// Adds the priors' part of S(i, i), of its gradient and of its curvature.
template <class Shape>
LKTRACK_HD void add_prior_diagonal(const Workspace<Shape>& w, int frame, typename Shape::FrameBlock& block,
                                   Matd<Shape::block, 1>& gradient, Matd<Shape::block, 1>& curvature) {
  for (int i = w.prior_start[frame]; i < w.prior_start[frame + 1]; ++i) {
    const PriorTerms& terms = w.prior_terms[w.prior_ends[i]];
    block.set_block(0, 0, block.template block<6, 6>(0, 0) + terms.hessian);
    LKTRACK_UNROLL
    for (int k = 0; k < pose_size; ++k) {
      gradient[k] += terms.gradient[k];
      curvature[k] += terms.hessian(k, k);
    }
  }
}

/// Adds the priors' part of S(i, j).
template <class Shape>
LKTRACK_HD void add_prior_coupling(const Workspace<Shape>& w, int frame, int other_frame,
                                   typename Shape::FrameBlock& block) {
  for (int i = w.prior_start[frame]; i < w.prior_start[frame + 1]; ++i) {
    const int end = w.prior_ends[i];
    const PosePrior& prior = w.priors[end / 2];
    if ((end % 2 == 0 ? prior.reference : prior.frame) != other_frame) continue;
    block.set_block(0, 0, block.template block<6, 6>(0, 0) + w.prior_terms[end].coupling);
  }
}

}  // namespace lktrack::solver
