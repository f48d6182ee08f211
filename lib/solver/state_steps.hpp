#pragma once

// The steps of a bundle adjustment that set, move, cost and return its unknowns. `copy` is 0 or 1.

#include "solver/increment.hpp"
#include "solver/prior_steps.hpp"
#include "solver/team.hpp"
#include "solver/workspace.hpp"

namespace lktrack::solver {

/// A point in the form that the residuals take.
struct WorldRay {
  const Anchor& anchor;
  Vec3d direction;
  double rho;

  LKTRACK_HD WorldRay(const Anchor& from, const Vec3d& uv_rho)
      : anchor(from), direction(from.world_from_cam * Vec3d{uv_rho[0], uv_rho[1], 1}), rho(uv_rho[2]) {}

  template <class AnyReprojection>
  LKTRACK_HD Matd<2, 3> d_res_d_point(const AnyReprojection& at) const {
    Matd<2, 3> jacobian;
    jacobian.set_block(0, 0, at.d_res_d_direction * anchor.world_from_cam.block<3, 2>(0, 0));
    jacobian.set_block(0, 2, at.d_res_d_rho);
    return jacobian;
  }
};

/// Axes whose third is the bearing and whose first two are unit tangents, so that (u, v) move it on the
/// sphere wherever it points. The identity for a bearing on the plane z = 1, whose own u and v are its
/// unknowns.
LKTRACK_HD Mat3d axes_facing(const BundlePoint& point) {
  if (point.is_on_plane()) return Mat3d::identity();
  const Vec3d& z = point.bearing;
  const Vec3d x = normalized(cross(std::abs(z[0]) < std::abs(z[1]) ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}, z));
  const Vec3d y = normalized(cross(z, x));
  return {x[0], y[0], z[0], x[1], y[1], z[1], x[2], y[2], z[2]};
}

LKTRACK_HD Vec2d global_shutter_pixel(const BundleObservation& seen, double readout) {
  return {seen.x - readout * seen.slip_x, seen.y - readout * seen.slip_y};
}

/// `readout` is camera 0's.
template <class Shape>
LKTRACK_HD auto reproject_observation(const Workspace<Shape>& w, int copy, const WorldRay& ray,
                                      const BundleObservation& seen, double readout) {
  const View& view = w.views[copy][seen.frame];
  if constexpr (Shape::is_general) {
    const RigCamera observer = seen.camera == 0 ? RigCamera{view.camera, {}, readout}
                                                : with_own_lens(w.other_cameras[seen.camera - 1],
                                                                w.frame_values[copy][seen.frame].lens);
    return reproject_in_rig(view, observer, ray.anchor.centre, ray.direction, ray.rho,
                            global_shutter_pixel(seen, observer.readout));
  } else {
    return reproject(view, ray.anchor.centre, ray.direction, ray.rho);
  }
}

/// Plain least squares has no notion of an outlier, and takes points behind the camera as they project.
template <class AnyReprojection>
LKTRACK_HD bool counts(const AnyReprojection& at, Loss loss) {
  return !loss.is_robust() || at.is_seen();
}

template <class Shape>
LKTRACK_HD void set_frame(const Workspace<Shape>& w, int copy, int frame, const FrameUnknowns& values,
                          IntrinsicVector intrinsics) {
  intrinsics.set_block(0, 0, intrinsics.block<3, 1>(0, 0) + values.lens);
  w.frame_values[copy][frame] = values;
  w.views[copy][frame] = {to_matrix3(values.cam_from_pivot.rotation), values.cam_from_pivot.translation,
                          w.anchors[frame].centre, with_intrinsics(w.intrinsics.camera, intrinsics)};
}

template <class Shape, class Team>
LKTRACK_HD void start_unknowns(const Team& team, const Workspace<Shape>& w) {
  const IntrinsicVector intrinsics = intrinsic_values(w.intrinsics.camera, w.intrinsics.readout);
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
    const BundlePoint& given = w.points[point];
    w.point_values[0][point] = given.is_on_plane()
                                   ? Vec3d{given.bearing[0], given.bearing[1], given.inverse_depth}
                                   : Vec3d{0, 0, given.inverse_depth};
    if constexpr (Shape::is_general) {
      // Not from w.anchors, which other members are still writing.
      const SE3d& pose = w.frames[given.anchor].cam_from_world;
      w.point_anchors[point] = {to_matrix3(conjugate(pose.rotation)) * axes_facing(given), centre_of(pose)};
    }
  }
}

template <int Size>
LKTRACK_HD Vector<double, Size> segment_of(const double* values, int first) {
  Vector<double, Size> result;
  LKTRACK_UNROLL
  for (int i = 0; i < Size; ++i) result[i] = values[first + i];
  return result;
}

template <class Shape>
LKTRACK_HD Matd<Shape::shared, 1> shared_step(const Workspace<Shape>& w) {
  return w.has_shared ? segment_of<Shape::shared>(w.step, w.shared_offset) : Matd<Shape::shared, 1>{};
}

/// The change in f for a step that is taken in 1/f. Rays, turns and sideways moves all scale with 1/f, so
/// this straightens the long valley that the cost has along the focal length.
LKTRACK_HD double focal_change(double focal, double step) {
  return step / std::fmax(1 - step / focal, 0.5);
}

/// The trial's frames and intrinsics: the batched SE(3) increment and the vector add.
template <class Shape, class Team>
LKTRACK_HD void step_frames(const Team& team, const Workspace<Shape>& w, int current) {
  IntrinsicVector change;
  change.set_block(0, 0, shared_step(w));
  change[focal_length] = focal_change((*w.shared_values[current])[focal_length], change[focal_length]);
  const IntrinsicVector intrinsics = *w.shared_values[current] + change;
  if (team.rank() == 0) *w.shared_values[1 - current] = intrinsics;
  for (int frame = team.rank(); frame < w.frame_count; frame += team.size()) {
    FrameUnknowns values = w.frame_values[current][frame];
    if (const int row = w.row_of_frame[frame]; row >= 0) {
      values.cam_from_pivot = incremented(values.cam_from_pivot, segment_of<6>(w.step, row * Shape::block));
      if constexpr (Shape::block > pose_size) {
        Vec3d lens_change = segment_of<3>(w.step, row * Shape::block + pose_size);
        lens_change[focal_length] =
            focal_change(w.views[current][frame].camera.fx, lens_change[focal_length]);
        values.lens += lens_change;
      }
    }
    set_frame(w, 1 - current, frame, values, intrinsics);
  }
}

/// This member's share of the cost of a point at `uv_rho`.
template <class Shape, class Team>
LKTRACK_HD double point_cost(const Team& team, const Workspace<Shape>& w, int copy, int point,
                             const Vec3d& uv_rho) {
  const BundlePoint& given = w.points[point];
  const WorldRay ray(w.anchor_of(point), uv_rho);
  const double readout = (*w.shared_values[copy])[readout_time];
  const double off_prior = ray.rho - given.rho_prior;
  double total = team.rank() == 0 ? given.rho_prior_weight * off_prior * off_prior : 0;
  for (int i = w.point_start[point] + team.rank(); i < w.point_start[point + 1]; i += team.size()) {
    const auto at = reproject_observation(w, copy, ray, w.observations[i], readout);
    const double squared = counts(at, w.loss())
                               ? squared_norm(at.residual(global_shutter_pixel(w.observations[i], readout)))
                               : unseen_distance * unseen_distance;
    total += w.loss().value(given.weight * squared);
  }
  return total / 2;
}

/// One Gauss-Newton step on the point alone. When intrinsics change, a linear step leaves the points off by
/// the square of that change, and a good step would be rejected for it.
template <class Shape, class Team>
LKTRACK_HD Vec3d refitted_point(const Team& team, const Workspace<Shape>& w, int copy, int point,
                                const Vec3d& uv_rho) {
  const BundlePoint& given = w.points[point];
  const WorldRay ray(w.anchor_of(point), uv_rho);
  const double readout = (*w.shared_values[copy])[readout_time];
  Mat3d hessian;
  Vec3d gradient, step;
  for (int i = w.point_start[point] + team.rank(); i < w.point_start[point + 1]; i += team.size()) {
    const auto at = reproject_observation(w, copy, ray, w.observations[i], readout);
    if (!counts(at, w.loss())) continue;
    const Vec2d residual = at.residual(global_shutter_pixel(w.observations[i], readout));
    const Matd<2, 3> jacobian = ray.d_res_d_point(at);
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
template <class Shape, class Team>
LKTRACK_HD double step_point(const Team& team, const Workspace<Shape>& w, int current, int point) {
  Vec3d pull;
  for (int i = w.point_start[point] + team.rank(); i < w.point_start[point + 1]; i += team.size()) {
    const int row = w.row_of_frame[w.observations[i].frame];
    if (row >= 0)
      add_product(pull, w.rows[i].point,
                  w.rows[i].frame * segment_of<Shape::block>(w.step, row * Shape::block));
  }
  team.sum(pull);
  if (w.has_shared) pull += w.point_coupling[point] * shared_step(w);
  const PointFactor& factor = w.point_factors[point];
  Vec3d uv_rho = w.point_values[current][point] - transpose(factor.inverse_factor) * (factor.gradient + pull);
  if (Shape::block > pose_size || (w.intrinsics.free & ~bit(readout_time)) != 0) {
    uv_rho = refitted_point(team, w, 1 - current, point, uv_rho);
  }
  if (team.rank() == 0) w.point_values[1 - current][point] = uv_rho;
  return point_cost(team, w, 1 - current, point, uv_rho);
}

/// This member's share of the cost of the priors on intrinsics.
template <class Shape, class Team>
LKTRACK_HD double intrinsics_cost(const Team& team, const Workspace<Shape>& w, int copy) {
  double total = 0;
  for (int frame = team.rank(); frame < w.frame_count; frame += team.size()) {
    const double change = w.frame_values[copy][frame].lens[focal_length] - w.frames[frame].lens[focal_length];
    total += w.own_focal_weight * change * change;
  }
  if (team.rank() != 0) return total / 2;
  const IntrinsicVector off_prior = *w.shared_values[copy] - w.intrinsics.prior;
  LKTRACK_UNROLL
  for (int i = 0; i < Shape::shared; ++i) {
    if ((w.intrinsics.free & bit(i)) != 0)
      total += w.intrinsics.prior_weight[i] * off_prior[i] * off_prior[i];
  }
  return total / 2;
}

/// This member's share of the cost that belongs to no point.
template <class Shape, class Team>
LKTRACK_HD double priors_cost(const Team& team, const Workspace<Shape>& w, int copy) {
  double total = intrinsics_cost(team, w, copy);
  if constexpr (Shape::is_general) total += pose_priors_cost(team, w, copy);
  return total;
}

template <class Shape, class Team>
LKTRACK_HD void finish_frames(const Team& team, const Workspace<Shape>& w, int current) {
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
template <class Shape, class Team>
LKTRACK_HD void finish_point(const Team& team, const Workspace<Shape>& w, int current, int point) {
  const BundlePoint& given = w.points[point];
  const WorldRay ray(w.anchor_of(point), w.point_values[current][point]);
  const double readout = (*w.shared_values[current])[readout_time];
  Mat3d h;
  for (int i = w.point_start[point] + team.rank(); i < w.point_start[point + 1]; i += team.size()) {
    const auto at = reproject_observation(w, current, ray, w.observations[i], readout);
    double squared = unseen_distance * unseen_distance;
    if (counts(at, w.loss())) {
      squared = squared_norm(at.residual(global_shutter_pixel(w.observations[i], readout)));
      const Matd<2, 3> jacobian = ray.d_res_d_point(at);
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
  const Vec3d p =
      reproject(w.views[current][given.anchor], ray.anchor.centre, ray.direction, ray.rho).scaled_point;
  const double length = !Shape::is_general || given.is_on_plane() ? p[2] : norm(p);
  SolvedPoint solved{given.bearing, given.inverse_depth};
  if (length != 0) solved = {p / length, ray.rho * (1 / length)};
  if (given.is_on_plane()) solved.bearing[2] = 1;
  w.solved_points[point] = solved;
}

}  // namespace lktrack::solver
