#pragma once

// The steps of a bundle adjustment that set, move, cost and return its unknowns. `copy` is 0 or 1.

#include "solver/increment.hpp"
#include "solver/team.hpp"
#include "solver/workspace.hpp"

namespace lktrack::solver {

/// A point in the form that reproject takes.
struct WorldRay {
  const Anchor& anchor;
  Vec3d direction;
  double rho;

  LKTRACK_HD WorldRay(const Anchor& from, const Vec3d& uv_rho)
      : anchor(from), direction(from.world_from_cam * Vec3d{uv_rho[0], uv_rho[1], 1}), rho(uv_rho[2]) {}

  LKTRACK_HD Reprojection seen_from(const View& view) const {
    return reproject(view, anchor.centre, direction, rho);
  }
  LKTRACK_HD Matd<2, 3> d_pixel_d_point(const Reprojection& at) const {
    Matd<2, 3> jacobian;
    jacobian.set_block(0, 0, at.d_pixel_d_direction * anchor.world_from_cam.block<3, 2>(0, 0));
    jacobian.set_block(0, 2, at.d_pixel_d_rho);
    return jacobian;
  }
};

LKTRACK_HD Vec2d residual_of(const Reprojection& at, const BundleObservation& seen, double readout) {
  return at.pixel - Vec2d{seen.x - readout * seen.slip_x, seen.y - readout * seen.slip_y};
}

/// Plain least squares has no notion of an outlier, and takes points behind the camera as they project.
LKTRACK_HD bool counts(const Reprojection& at, Loss loss) {
  return !loss.is_robust() || is_in_front(at.scaled_point);
}

template <int Block>
LKTRACK_HD void set_frame(const Workspace<Block>& w, int copy, int frame, const FrameUnknowns& values,
                          Vec6d intrinsics) {
  intrinsics.set_block(0, 0, intrinsics.block<3, 1>(0, 0) + values.lens);
  w.frame_values[copy][frame] = values;
  w.views[copy][frame] = {to_matrix3(values.cam_from_pivot.rotation), values.cam_from_pivot.translation,
                          w.anchors[frame].centre, with_intrinsics(w.intrinsics.camera, intrinsics)};
}

template <int Block, class Team>
LKTRACK_HD void start_unknowns(const Team& team, const Workspace<Block>& w) {
  const Vec6d intrinsics = intrinsic_values(w.intrinsics.camera, w.intrinsics.readout);
  if (team.rank() == 0) {
    *w.shared_values[0] = intrinsics;
    *w.information = {};
  }
  for (int frame = team.rank(); frame < w.frame_count; frame += team.size()) {
    const SE3d& pose = w.frames[frame].cam_from_world;
    w.anchors[frame] = {to_matrix3(conjugate(pose.rotation)), centre_of(pose)};
    set_frame(w, 0, frame, {{pose.rotation, {}}, w.frames[frame].lens}, intrinsics);
  }
  for (int point = team.rank(); point < w.point_count; point += team.size()) {
    w.point_values[0][point] = w.points[point].uv_rho;
  }
}

template <int Size>
LKTRACK_HD Vector<double, Size> segment_of(const double* values, int first) {
  Vector<double, Size> result;
  LKTRACK_UNROLL
  for (int i = 0; i < Size; ++i) result[i] = values[first + i];
  return result;
}

template <int Block>
LKTRACK_HD Vec6d shared_step(const Workspace<Block>& w) {
  return w.has_shared ? segment_of<6>(w.step, w.shared_offset) : Vec6d{};
}

/// The change in f for a step that is taken in 1/f. Rays, turns and sideways moves all scale with 1/f, so
/// this straightens the long valley that the cost has along the focal length.
LKTRACK_HD double focal_change(double focal, double step) {
  return step / std::fmax(1 - step / focal, 0.5);
}

/// The trial's frames and intrinsics: the batched SE(3) increment and the vector add.
template <int Block, class Team>
LKTRACK_HD void step_frames(const Team& team, const Workspace<Block>& w, int current) {
  Vec6d change = shared_step(w);
  change[focal_length] = focal_change((*w.shared_values[current])[focal_length], change[focal_length]);
  const Vec6d intrinsics = *w.shared_values[current] + change;
  if (team.rank() == 0) *w.shared_values[1 - current] = intrinsics;
  for (int frame = team.rank(); frame < w.frame_count; frame += team.size()) {
    FrameUnknowns values = w.frame_values[current][frame];
    if (const int row = w.row_of_frame[frame]; row >= 0) {
      values.cam_from_pivot = incremented(values.cam_from_pivot, segment_of<6>(w.step, row * Block));
      if constexpr (Block > pose_size) {
        Vec3d lens_change = segment_of<3>(w.step, row * Block + pose_size);
        lens_change[focal_length] =
            focal_change(w.views[current][frame].camera.fx, lens_change[focal_length]);
        values.lens += lens_change;
      }
    }
    set_frame(w, 1 - current, frame, values, intrinsics);
  }
}

/// This member's share of the cost of a point at `uv_rho`.
template <int Block, class Team>
LKTRACK_HD double point_cost(const Team& team, const Workspace<Block>& w, int copy, int point,
                             const Vec3d& uv_rho) {
  const BundlePoint& given = w.points[point];
  const WorldRay ray(w.anchors[given.anchor], uv_rho);
  const double readout = (*w.shared_values[copy])[readout_time];
  const double off_prior = ray.rho - given.rho_prior;
  double total = team.rank() == 0 ? given.rho_prior_weight * off_prior * off_prior : 0;
  for (int i = w.point_start[point] + team.rank(); i < w.point_start[point + 1]; i += team.size()) {
    const Reprojection at = ray.seen_from(w.views[copy][w.observations[i].frame]);
    const double squared = counts(at, w.loss()) ? squared_norm(residual_of(at, w.observations[i], readout))
                                                : unseen_distance * unseen_distance;
    total += w.loss().value(given.weight * squared);
  }
  return total / 2;
}

/// One Gauss-Newton step on the point alone. When intrinsics change, a linear step leaves the points off by
/// the square of that change, and a good step would be rejected for it.
template <int Block, class Team>
LKTRACK_HD Vec3d refitted_point(const Team& team, const Workspace<Block>& w, int copy, int point,
                                const Vec3d& uv_rho) {
  const BundlePoint& given = w.points[point];
  const WorldRay ray(w.anchors[given.anchor], uv_rho);
  const double readout = (*w.shared_values[copy])[readout_time];
  Mat3d hessian;
  Vec3d gradient, step;
  for (int i = w.point_start[point] + team.rank(); i < w.point_start[point + 1]; i += team.size()) {
    const Reprojection at = ray.seen_from(w.views[copy][w.observations[i].frame]);
    if (!counts(at, w.loss())) continue;
    const Vec2d residual = residual_of(at, w.observations[i], readout);
    const Matd<2, 3> jacobian = ray.d_pixel_d_point(at);
    const Matd<2, 3> weighted =
        given.weight * w.loss().slope(given.weight * squared_norm(residual)) * jacobian;
    add_product(hessian, weighted, jacobian);
    add_product(gradient, weighted, residual);
  }
  team.sum(hessian);
  team.sum(gradient);
  hessian(2, 2) += given.rho_prior_weight;
  gradient[2] += given.rho_prior_weight * (ray.rho - given.rho_prior);
  return solve_positive_definite(hessian, gradient, step) ? uv_rho - step : uv_rho;
}

/// Back-substitutes for the trial's point, δp = −L⁻ᵀ·(g + Qᵀ·F·δf + Qᵀ·K·δk), and returns this member's
/// share of its cost.
template <int Block, class Team>
LKTRACK_HD double step_point(const Team& team, const Workspace<Block>& w, int current, int point) {
  Vec3d pull;
  for (int i = w.point_start[point] + team.rank(); i < w.point_start[point + 1]; i += team.size()) {
    const int row = w.row_of_frame[w.observations[i].frame];
    if (row >= 0)
      add_product(pull, w.rows[i].point, w.rows[i].frame * segment_of<Block>(w.step, row * Block));
  }
  team.sum(pull);
  if (w.has_shared) pull += w.point_coupling[point] * shared_step(w);
  const PointFactor& factor = w.point_factors[point];
  Vec3d uv_rho = w.point_values[current][point] - transpose(factor.inverse_factor) * (factor.gradient + pull);
  if (Block > pose_size || (w.intrinsics.free & ~bit(readout_time)) != 0) {
    uv_rho = refitted_point(team, w, 1 - current, point, uv_rho);
  }
  if (team.rank() == 0) w.point_values[1 - current][point] = uv_rho;
  return point_cost(team, w, 1 - current, point, uv_rho);
}

/// This member's share of the cost of the priors on intrinsics.
template <int Block, class Team>
LKTRACK_HD double intrinsics_cost(const Team& team, const Workspace<Block>& w, int copy) {
  double total = 0;
  for (int frame = team.rank(); frame < w.frame_count; frame += team.size()) {
    const double change = w.frame_values[copy][frame].lens[focal_length] - w.frames[frame].lens[focal_length];
    total += w.own_focal_weight * change * change;
  }
  if (team.rank() != 0) return total / 2;
  const Vec6d off_prior = *w.shared_values[copy] - w.intrinsics.prior;
  LKTRACK_UNROLL
  for (int i = 0; i < intrinsic_count; ++i) {
    if ((w.intrinsics.free & bit(i)) != 0)
      total += w.intrinsics.prior_weight[i] * off_prior[i] * off_prior[i];
  }
  return total / 2;
}

template <int Block, class Team>
LKTRACK_HD void finish_frames(const Team& team, const Workspace<Block>& w, int current) {
  if (team.rank() == 0) *w.solved_intrinsics = *w.shared_values[current];
  for (int frame = team.rank(); frame < w.frame_count; frame += team.size()) {
    const FrameUnknowns& values = w.frame_values[current][frame];
    BundleFrame result = w.frames[frame];
    if (result.free != 0)
      result.cam_from_world = cam_from_world_of(values.cam_from_pivot, w.anchors[frame].centre);
    result.lens = values.lens;
    w.solved_frames[frame] = result;
  }
}

/// Measures the point's errors and depth information, and restates it from its anchor's new pose.
template <int Block, class Team>
LKTRACK_HD void finish_point(const Team& team, const Workspace<Block>& w, int current, int point) {
  const BundlePoint& given = w.points[point];
  const WorldRay ray(w.anchors[given.anchor], w.point_values[current][point]);
  const double readout = (*w.shared_values[current])[readout_time];
  Mat3d h;
  for (int i = w.point_start[point] + team.rank(); i < w.point_start[point + 1]; i += team.size()) {
    const Reprojection at = ray.seen_from(w.views[current][w.observations[i].frame]);
    double squared = unseen_distance * unseen_distance;
    if (counts(at, w.loss())) {
      squared = squared_norm(residual_of(at, w.observations[i], readout));
      const Matd<2, 3> jacobian = ray.d_pixel_d_point(at);
      add_product(h, given.weight * w.loss().slope(given.weight * squared) * jacobian, jacobian);
    }
    w.errors[i] = static_cast<float>(std::sqrt(squared));
  }
  team.sum(h);
  if (team.rank() != 0) return;
  Vec2d explained;
  const Vec2d coupling = h.block<2, 1>(0, 2);
  const bool is_seen = solve_positive_definite(h.block<2, 2>(0, 0), coupling, explained);
  w.rho_information[point] =
      is_seen ? static_cast<float>(std::fmax(h(2, 2) - dot(coupling, explained), 0.0)) : 0;
  const Vec3d p = ray.seen_from(w.views[current][given.anchor]).scaled_point;
  w.solved_points[point] = p[2] != 0 ? Vec3d{p[0], p[1], ray.rho} / p[2] : given.uv_rho;
}

}  // namespace lktrack::solver
