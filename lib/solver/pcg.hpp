#pragma once

// Conjugate gradients on the reduced system, preconditioned by its diagonal blocks. Each member of the team
// owns the same unknowns throughout. Only the product with the system goes by frames: a frame that is seen
// again and again has thousands of blocks, which a small team of its own shares.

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

/// One frame's rows of S·x.
template <class Shape, class Team>
LKTRACK_HD Matd<Shape::block, 1> system_times(const Team& team, const Workspace<Shape>& w, int row,
                                              const double* x) {
  constexpr int size = Shape::block;
  Matd<size, 1> total;
  for (int pair = w.pair_start[row] + team.rank(); pair < w.pair_start[row + 1]; pair += team.size()) {
    total += w.pair_blocks[pair] * segment_of<size>(x, w.pairs[pair].col * size);
  }
  for (int i = w.column_start[row] + team.rank(); i < w.column_start[row + 1]; i += team.size()) {
    const int pair = w.column_pairs[i];
    total += transpose(w.pair_blocks[pair]) * segment_of<size>(x, w.pairs[pair].row * size);
  }
  team.sum(total);
  total += w.diagonal_blocks[row] * segment_of<size>(x, row * size);
  if (w.has_shared) total += transpose(w.shared_blocks[row]) * segment_of<Shape::shared>(x, w.shared_offset);
  return total;
}

/// product = S·x. Returns xᵀ·S·x.
template <class Shape, class Team, class RowTeam>
LKTRACK_HD double multiply_system(const Team& team, const RowTeam& rows, const Workspace<Shape>& w,
                                  const double* x, double* product) {
  constexpr int count = Shape::shared, size = Shape::block;
  Matd<count + 1, 1> sums;  // The shared rows, then xᵀ·S·x over the frames' rows.
  for (int row = rows.index(); row < w.row_count; row += rows.count()) {
    const Matd<size, 1> part = system_times(rows, w, row, x), own = segment_of<size>(x, row * size);
    if (rows.rank() != 0) continue;
    LKTRACK_UNROLL
    for (int i = 0; i < size; ++i) product[row * size + i] = part[i];
    sums[count] += dot(own, part);
    if (w.has_shared) sums.set_block(0, 0, sums.template block<count, 1>(0, 0) + w.shared_blocks[row] * own);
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
template <class Shape, class Team, class RowTeam>
LKTRACK_HD void solve_by_pcg(const Team& team, const RowTeam& rows, const Workspace<Shape>& w) {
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
    const double curvature = multiply_system(team, rows, w, direction, product);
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
