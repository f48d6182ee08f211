#pragma once

// The steps that linearise a bundle adjustment and eliminate its points.
//
// An observation has the residual r and the Jacobians F (frame), E (point) and K (shared intrinsics), all
// times the root of its weight. For each point, factor its damped Hessian Σ EᵀE = L·Lᵀ and set Q = E·L⁻ᵀ,
// g = Σ Qᵀr and r̃ = r − Q·g. The Schur complement is then a sum over observations a, b of the same point:
//
//     S(i, j) = Σ F_aᵀ·(δ_ab·I − Q_a·Q_bᵀ)·F_b      a in frame i, b in frame j
//     S(k, i) = Σ K̃_aᵀ·F_a                          K̃ = K − Q·Σ QᵀK
//     S(k, k) = Σ K̃_aᵀ·K_a
//
// with the right side −Σ Fᵀr̃ and −Σ Kᵀr̃. Each block gathers its own terms, so no sum needs atomics.
// In a rig, a and b can be different observations in one frame, and then belong to S(i, i).

#include "solver/state_steps.hpp"

#ifdef __CUDACC__
#define LKTRACK_SIMD LKTRACK_UNROLL
#else
#define LKTRACK_SIMD _Pragma("omp simd")
#endif

namespace lktrack::solver {

/// L⁻¹ for h = L·Lᵀ. Zero if h is singular, which freezes the point for this step.
LKTRACK_HD Mat3d inverse_cholesky(const Mat3d& h) {
  if (!(h(0, 0) > 0)) return {};
  const double a = 1 / std::sqrt(h(0, 0)), l10 = h(1, 0) * a, l20 = h(2, 0) * a;
  const double second = h(1, 1) - l10 * l10;
  if (!(second > 0)) return {};
  const double b = 1 / std::sqrt(second), l21 = (h(2, 1) - l20 * l10) * b;
  const double third = h(2, 2) - l20 * l20 - l21 * l21;
  // Without a baseline ρ is undetermined, but the direction is not.
  const double c = third > 1e-14 * h(2, 2) + 1e-12 ? 1 / std::sqrt(third) : 0;
  return {a, 0, 0, -l10 * a * b, b, 0, (l10 * l21 * b - l20) * a * c, -l21 * b * c, c};
}

template <class Shape>
LKTRACK_HD void linearise_observation(const Workspace<Shape>& w, int current, const WorldRay& ray,
                                      double point_weight, int index) {
  const BundleObservation& seen = w.observations[index];
  const auto at = reproject_observation(w, current, ray, seen, (*w.shared_values[current])[readout_time]);
  if (!counts(at, w.loss())) {
    w.rows[index] = {};
    if (w.has_shared) w.shared_rows[index] = {};
    return;
  }
  const Vec2d residual = at.residual(global_shutter_pixel(seen, (*w.shared_values[current])[readout_time]));
  const double root = std::sqrt(point_weight * w.loss().slope(point_weight * squared_norm(residual)));
  Matd<2, Shape::block> by_frame;
  by_frame.set_block(0, 0, at.d_res_d_pose);
  if constexpr (Shape::block > pose_size)
    by_frame.set_block(0, pose_size, at.d_res_d_intrinsics.template block<2, 3>(0, 0));
  keep_free_columns(by_frame, w.frames[seen.frame].free);
  w.rows[index] = {root * by_frame, root * ray.d_res_d_point(at), root * residual};
  if (!w.has_shared) return;
  Matd<2, Shape::shared> by_shared;
  by_shared.set_block(0, 0, at.d_res_d_intrinsics);
  by_shared.set_block(0, readout_time, Vec2d{seen.slip_x, seen.slip_y});
  const bool has_intrinsics =
      !Shape::is_general || (seen.camera == 0 && w.intrinsics.camera.model != CameraModel::equirectangular);
  keep_free_columns(by_shared, has_intrinsics ? w.intrinsics.free : 0);
  w.shared_rows[index] = root * by_shared;
}

template <class Shape>
LKTRACK_HD FrameCoupling<Shape> frame_coupling(const ObservationRows<Shape>& rows) {
  FrameCoupling<Shape> coupling;
  LKTRACK_UNROLL
  for (int k = 0; k < 3; ++k) {
    LKTRACK_UNROLL
    for (int col = 0; col < Shape::block; ++col) {
      coupling.w(k, col) =
          static_cast<float>(rows.point(0, k) * rows.frame(0, col) + rows.point(1, k) * rows.frame(1, col));
    }
  }
  return coupling;
}

template <class Shape, class Team>
LKTRACK_HD void eliminate_point(const Team& team, const Workspace<Shape>& w, int current, double damping,
                                int point) {
  const BundlePoint& given = w.points[point];
  const WorldRay ray(w.anchor_of(point), w.point_values[current][point]);
  const int first = w.point_start[point] + team.rank(), end = w.point_start[point + 1];
  Mat3d hessian;
  Vec3d gradient;
  for (int i = first; i < end; i += team.size()) {
    linearise_observation(w, current, ray, given.weight, i);
    add_product(hessian, w.rows[i].point, w.rows[i].point);
    add_product(gradient, w.rows[i].point, w.rows[i].residual);
  }
  team.sum(hessian);
  team.sum(gradient);
  hessian(2, 2) += given.rho_prior_weight;
  gradient[2] += given.rho_prior_weight * (ray.rho - given.rho_prior);
  LKTRACK_UNROLL
  for (int i = 0; i < 3; ++i) hessian(i, i) *= 1 + damping;

  const Mat3d inverse_factor = inverse_cholesky(hessian);
  gradient = inverse_factor * gradient;
  if (team.rank() == 0) w.point_factors[point] = {inverse_factor, gradient};
  Matd<3, Shape::shared> coupling;
  for (int i = first; i < end; i += team.size()) {
    const Matd<2, 3> q = w.rows[i].point * transpose(inverse_factor);
    w.rows[i].point = q;
    w.rows[i].residual -= q * gradient;
    if (w.has_float_pairs && w.row_of_frame[w.observations[i].frame] >= 0)
      w.frame_couplings[i] = frame_coupling(w.rows[i]);
    if (w.has_shared) add_product(coupling, q, w.shared_rows[i]);
  }
  if (!w.has_shared) return;
  team.sum(coupling);
  if (team.rank() == 0) w.point_coupling[point] = coupling;
}

/// Prepares the tiles and the right side. Unknowns that only pad a tile get the equation x = 0.
template <class Shape, class Team>
LKTRACK_HD void clear_system(const Team& team, const Workspace<Shape>& w) {
  for (int i = team.rank(); i < w.unknowns; i += team.size()) w.right_side[i] = w.step[i] = 0;
  if (w.uses_pcg) return;
  for (int i = team.rank(); i < w.tile_count * tile_area; i += team.size()) w.tiles[i] = 0;
  team.sync();
  for (int i = team.rank(); i < w.unknowns; i += team.size()) w.element(i, i) = 1;
}

/// Writes a block to `sparse` for PCG, or else its part on and under the diagonal to the tiles.
template <class Shape, int Rows, int Cols>
LKTRACK_HD void store_block(const Workspace<Shape>& w, const Matd<Rows, Cols>& block, int first_row,
                            int first_col, Matd<Rows, Cols>* sparse, int index) {
  if (w.uses_pcg) {
    sparse[index] = block;
    return;
  }
  LKTRACK_UNROLL
  for (int row = 0; row < Rows; ++row) {
    LKTRACK_UNROLL
    for (int col = 0; col < Cols; ++col) {
      if (first_col + col <= first_row + row) w.element(first_row + row, first_col + col) = block(row, col);
    }
  }
}

/// Adds λ times the curvature to the diagonal, and stores the right side. An unknown that is fixed or that
/// nothing observes has no curvature, and gets the equation x = 0.
template <int Size>
LKTRACK_HD void damp(Matd<Size, Size>& block, const Matd<Size, 1>& curvature, double damping,
                     const Matd<Size, 1>& gradient, double* right_side) {
  LKTRACK_UNROLL
  for (int i = 0; i < Size; ++i) {
    block(i, i) += curvature[i] > 0 ? damping * curvature[i] : 1;
    right_side[i] = -gradient[i];
  }
}

template <int Size>
LKTRACK_HD void add_curvature(Matd<Size, 1>& curvature, const Matd<2, Size>& jacobian) {
  LKTRACK_UNROLL
  for (int i = 0; i < Size; ++i)
    curvature[i] += jacobian(0, i) * jacobian(0, i) + jacobian(1, i) * jacobian(1, i);
}

/// One term of S(i, j) for a ≠ b.
template <class Shape>
LKTRACK_HD void add_pair_term(typename Shape::FrameBlock& block, const ObservationRows<Shape>& a,
                              const ObservationRows<Shape>& b) {
  add_product(block, a.frame, -(a.point * transpose(b.point)) * b.frame);
}

/// Terms of S(i, j) for a ≠ b in single precision: −W_aᵀ·W_b. `Cols` is a block's width, or more for whole
/// vectors. Rounding errors grow with a sum, so it is moved to double precision every few terms.
template <class Shape, int Cols>
struct FloatPairSum {
  static constexpr int most_terms = 32;
  Matrix<float, Shape::block, Cols> sum;

  LKTRACK_HD void add(const FrameCoupling<Shape>& a, const FrameCoupling<Shape>& b) {
    LKTRACK_UNROLL
    for (int row = 0; row < Shape::block; ++row) {
      LKTRACK_SIMD
      for (int col = 0; col < Cols; ++col) {
        sum(row, col) =
            sum(row, col) + a.w(0, row) * b.w(0, col) + a.w(1, row) * b.w(1, col) + a.w(2, row) * b.w(2, col);
      }
    }
  }

  LKTRACK_HD void move_to(typename Shape::FrameBlock& block) {
    LKTRACK_UNROLL
    for (int row = 0; row < Shape::block; ++row) {
      LKTRACK_UNROLL
      for (int col = 0; col < Shape::block; ++col) block(row, col) -= sum(row, col);
    }
    sum = {};
  }
};

/// The terms of observation `own` with each other observation of its point in the frame of `partner`, which
/// is any of them. They lie side by side.
template <class Shape>
LKTRACK_HD void add_rig_terms(typename Shape::FrameBlock& block, const Workspace<Shape>& w, int own,
                              int partner) {
  const int point = w.point_of_observation[own], frame = w.observations[partner].frame;
  while (partner > w.point_start[point] && w.observations[partner - 1].frame == frame) --partner;
  for (; partner < w.point_start[point + 1] && w.observations[partner].frame == frame; ++partner) {
    if (partner != own) add_pair_term(block, w.rows[own], w.rows[partner]);
  }
}

/// Stores S(i, j), given the sum of its points' terms.
template <class Shape>
LKTRACK_HD void store_pair(const Workspace<Shape>& w, typename Shape::FrameBlock& block, int pair) {
  const int row = w.pairs[pair].row, col = w.pairs[pair].col;
  if constexpr (Shape::is_general) add_prior_coupling(w, w.frame_of_row[row], w.frame_of_row[col], block);
  store_block(w, block, row * Shape::block, col * Shape::block, w.pair_blocks, pair);
}

/// S(i, i) and frame i's right side.
template <class Shape, class Team>
LKTRACK_HD void sum_diagonal(const Team& team, const Workspace<Shape>& w, int current, double damping,
                             int row) {
  const int frame = w.frame_of_row[row];
  typename Shape::FrameBlock block;
  Matd<Shape::block, 1> gradient, curvature;
  for (int i = w.frame_start[frame] + team.rank(); i < w.frame_start[frame + 1]; i += team.size()) {
    const int index = w.frame_observations[i];
    const ObservationRows<Shape>& a = w.rows[index];
    add_product(block, a.frame, (Mat2d::identity() - a.point * transpose(a.point)) * a.frame);
    add_product(gradient, a.frame, a.residual);
    add_curvature(curvature, a.frame);
    if constexpr (Shape::is_general) add_rig_terms(block, w, index, index);
  }
  team.sum(block);
  team.sum(gradient);
  team.sum(curvature);
  if (team.rank() != 0) return;
  if constexpr (Shape::block > pose_size) {
    const double change =
        w.frame_values[current][frame].lens[focal_length] - w.frames[frame].lens[focal_length];
    block(pose_size, pose_size) += w.own_focal_weight;
    gradient[pose_size] += w.own_focal_weight * change;
  }
  if constexpr (Shape::is_general) add_prior_diagonal(w, frame, block, gradient, curvature);
  damp(block, curvature, damping, gradient, w.right_side + row * Shape::block);
  store_block(w, block, row * Shape::block, row * Shape::block, w.diagonal_blocks, row);
}

/// S(k, i), and this frame's part of S(k, k).
template <class Shape, class Team>
LKTRACK_HD void sum_shared(const Team& team, const Workspace<Shape>& w, int frame) {
  Matd<Shape::shared, Shape::block> block;
  SharedSums<Shape> sums;
  for (int i = w.frame_start[frame] + team.rank(); i < w.frame_start[frame + 1]; i += team.size()) {
    const int index = w.frame_observations[i];
    const ObservationRows<Shape>& a = w.rows[index];
    const Matd<2, Shape::shared>& k = w.shared_rows[index];
    const Matd<2, Shape::shared> projected = k - a.point * w.point_coupling[w.point_of_observation[index]];
    add_product(block, projected, a.frame);
    add_product(sums.hessian, projected, k);
    add_product(sums.gradient, k, a.residual);
    add_curvature(sums.curvature, k);
  }
  team.sum(block);
  team.sum(sums.hessian);
  team.sum(sums.gradient);
  team.sum(sums.curvature);
  if (team.rank() != 0) return;
  w.shared_sums[frame] = sums;
  const int row = w.row_of_frame[frame];
  if (row >= 0) store_block(w, block, w.shared_offset, row * Shape::block, w.shared_blocks, row);
}

/// S(k, k) and its right side, from the frames' parts and the priors.
template <class Shape, class Team>
LKTRACK_HD void sum_shared_corner(const Team& team, const Workspace<Shape>& w, int current, double damping) {
  SharedSums<Shape> sums;
  for (int frame = team.rank(); frame < w.frame_count; frame += team.size()) {
    sums.hessian += w.shared_sums[frame].hessian;
    sums.gradient += w.shared_sums[frame].gradient;
    sums.curvature += w.shared_sums[frame].curvature;
  }
  team.sum(sums.hessian);
  team.sum(sums.gradient);
  team.sum(sums.curvature);
  if (team.rank() != 0) return;
  LKTRACK_UNROLL
  for (int i = 0; i < Shape::shared; ++i) {
    const double weight = (w.intrinsics.free & bit(i)) != 0 ? w.intrinsics.prior_weight[i] : 0;
    sums.hessian(i, i) += weight;
    sums.curvature[i] += weight;
    sums.gradient[i] += weight * ((*w.shared_values[current])[i] - w.intrinsics.prior[i]);
  }
  damp(sums.hessian, sums.curvature, damping, sums.gradient, w.right_side + w.shared_offset);
  store_block(w, sums.hessian, w.shared_offset, w.shared_offset, w.shared_corner, 0);
}

/// After the dense solver has run, the last tile holds what eliminating all frames left of S(k, k). An
/// intrinsic that has no row reads as padding, which is what a fixed one looks like.
template <class Shape>
LKTRACK_HD void read_information(const Workspace<Shape>& w) {
  for (int row = 0; row < intrinsic_count; ++row) {
    for (int col = 0; col <= row; ++col) {
      (*w.information)(row, col) = (*w.information)(col, row) =
          w.element(w.shared_offset + row, w.shared_offset + col);
    }
  }
}

}  // namespace lktrack::solver
