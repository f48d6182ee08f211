#pragma once

// Conjugate gradients on the reduced system, preconditioned by its diagonal blocks. Each member of the team
// owns the same unknowns throughout.

#include "solver/state_steps.hpp"

namespace lktrack::solver {

/// The inverse, or zero for a block that is not positive definite: its unknowns then stay as they are.
template <int Size>
LKTRACK_HD Matd<Size, Size> inverse_or_zero(const Matd<Size, Size>& block) {
  Matd<Size, Size> result;
  return solve_positive_definite(block, Matd<Size, Size>::identity(), result) ? result : Matd<Size, Size>{};
}

template <int Rows, int Cols>
LKTRACK_HD double row_times(const Matd<Rows, Cols>& block, int row, const double* x) {
  return (block.template block<1, Cols>(row, 0) * segment_of<Cols>(x, 0))[0];
}

template <int Rows, int Cols>
LKTRACK_HD double column_times(const Matd<Rows, Cols>& block, int col, const double* x) {
  return dot(block.template block<Rows, 1>(0, col), segment_of<Rows>(x, 0));
}

/// Element `unknown` of S·x, for a frame's unknown.
template <class Shape>
LKTRACK_HD double system_times(const Workspace<Shape>& w, int unknown, const double* x) {
  const int row = unknown / Shape::block, within = unknown % Shape::block;
  double total = row_times(w.diagonal_blocks[row], within, x + row * Shape::block);
  for (int pair = w.pair_start[row]; pair < w.pair_start[row + 1]; ++pair) {
    total += row_times(w.pair_blocks[pair], within, x + w.pairs[pair].col * Shape::block);
  }
  for (int i = w.column_start[row]; i < w.column_start[row + 1]; ++i) {
    const int pair = w.column_pairs[i];
    total += column_times(w.pair_blocks[pair], within, x + w.pairs[pair].row * Shape::block);
  }
  if (w.has_shared) total += column_times(w.shared_blocks[row], within, x + w.shared_offset);
  return total;
}

/// product = S·x. Returns xᵀ·S·x.
template <class Shape, class Team>
LKTRACK_HD double multiply_system(const Team& team, const Workspace<Shape>& w, const double* x,
                                  double* product) {
  constexpr int count = Shape::shared;
  Matd<count + 1, 1> sums;  // The shared rows, then xᵀ·S·x over the frames' rows.
  for (int i = team.rank(); i < w.row_count * Shape::block; i += team.size()) {
    product[i] = system_times(w, i, x);
    sums[count] += x[i] * product[i];
    if (!w.has_shared) continue;
    LKTRACK_UNROLL
    for (int k = 0; k < count; ++k) sums[k] += w.shared_blocks[i / Shape::block](k, i % Shape::block) * x[i];
  }
  team.sum(sums);
  if (!w.has_shared) return sums[count];
  const Matd<count, 1> shared_x = segment_of<count>(x, w.shared_offset);
  const Matd<count, 1> shared = sums.template block<count, 1>(0, 0) + w.shared_corner[0] * shared_x;
  LKTRACK_UNROLL
  for (int k = 0; k < count; ++k) {
    if ((w.shared_offset + k) % team.size() == team.rank()) product[w.shared_offset + k] = shared[k];
  }
  return sums[count] + dot(shared, shared_x);
}

/// z = M⁻¹·r. Returns rᵀ·z.
template <class Shape, class Team>
LKTRACK_HD double precondition(const Team& team, const Workspace<Shape>& w, const double* r, double* z) {
  double total = 0;
  for (int i = team.rank(); i < w.unknowns; i += team.size()) {
    const int shared = i - w.shared_offset;
    if (i < w.row_count * Shape::block) {
      z[i] = row_times(w.preconditioner[i / Shape::block], i % Shape::block,
                       r + i / Shape::block * Shape::block);
    } else {
      z[i] = shared >= 0 && shared < Shape::shared
                 ? row_times(w.shared_corner[1], shared, r + w.shared_offset)
                 : 0;
    }
    total += r[i] * z[i];
  }
  return team_total(team, total);
}

/// Solves S·step = right_side, starting from step = 0 and consuming right_side as the residual.
template <class Shape, class Team>
LKTRACK_HD void solve_by_pcg(const Team& team, const Workspace<Shape>& w) {
  double *r = w.right_side, *z = w.pcg_vectors, *direction = z + w.unknowns,
         *product = direction + w.unknowns;
  for (int row = team.rank(); row < w.row_count; row += team.size()) {
    w.preconditioner[row] = inverse_or_zero(w.diagonal_blocks[row]);
  }
  if (w.has_shared && team.rank() == 0) w.shared_corner[1] = inverse_or_zero(w.shared_corner[0]);
  for (int i = team.rank(); i < w.unknowns; i += team.size()) direction[i] = product[i] = 0;
  team.sync();

  double size = precondition(team, w, r, z), previous_size = size;
  const double goal = size * w.options.pcg_tolerance * w.options.pcg_tolerance;
  for (int iteration = 0; iteration < w.options.max_pcg_iterations && size > goal; ++iteration) {
    for (int i = team.rank(); i < w.unknowns; i += team.size()) {
      direction[i] = z[i] + size / previous_size * direction[i];
    }
    team.sync();
    const double curvature = multiply_system(team, w, direction, product);
    if (!(curvature > 0)) break;
    for (int i = team.rank(); i < w.unknowns; i += team.size()) {
      w.step[i] += size / curvature * direction[i];
      r[i] -= size / curvature * product[i];
    }
    team.sync();
    previous_size = size;
    size = precondition(team, w, r, z);
  }
  team.sync();
}

}  // namespace lktrack::solver
