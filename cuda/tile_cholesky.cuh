#pragma once

// The dense solver: a right-looking Cholesky factorisation over the tiles of BundleLayout, one block a tile.
// It keeps the inverse of each diagonal factor, which turns the triangular solves into products.

#include "solver/workspace.hpp"
#include "teams.cuh"

namespace lktrack::solver::cuda {

/// A thread holds one column of a tile, in every `block_warps`-th row.
inline constexpr int tile_rows_per_thread = tile_size / block_warps;
static_assert(tile_size == warp_threads);

/// Padded by one, so that a column's elements fall in different banks.
using SharedTile = double[tile_size][tile_size + 1];

__device__ inline int tile_col() {
  return threadIdx.x % tile_size;
}
__device__ inline int tile_row(int i) {
  return threadIdx.x / tile_size + i * block_warps;
}

__device__ inline void load_tile(SharedTile& to, const double* from) {
#pragma unroll
  for (int i = 0; i < tile_rows_per_thread; ++i)
    to[tile_row(i)][tile_col()] = from[tile_row(i) * tile_size + tile_col()];
}

/// This thread's elements of a·bᵀ.
__device__ inline Vector<double, tile_rows_per_thread> times_transpose(const SharedTile& a,
                                                                       const SharedTile& b) {
  Vector<double, tile_rows_per_thread> product;
#pragma unroll 8
  for (int k = 0; k < tile_size; ++k) {
#pragma unroll
    for (int i = 0; i < tile_rows_per_thread; ++i) product[i] += a[tile_row(i)][k] * b[tile_col()][k];
  }
  return product;
}

/// Sets `inverse` to L⁻¹ for a = L·Lᵀ, by applying Gaussian elimination of `a` to the identity as well.
__device__ inline bool invert_factor(SharedTile& a, SharedTile& inverse) {
  const int col = tile_col();
#pragma unroll
  for (int i = 0; i < tile_rows_per_thread; ++i) inverse[tile_row(i)][col] = tile_row(i) == col;
  for (int pivot = 0; pivot < tile_size; ++pivot) {
    __syncthreads();
    if (!(a[pivot][pivot] > 0)) return false;
    const double source = (col > pivot ? a[col][pivot] : inverse[pivot][col]) / a[pivot][pivot];
    SharedTile& target = col > pivot ? a : inverse;
#pragma unroll
    for (int i = 0; i < tile_rows_per_thread; ++i) {
      if (tile_row(i) > pivot) target[tile_row(i)][col] -= a[tile_row(i)][pivot] * source;
    }
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < tile_rows_per_thread; ++i)
    inverse[tile_row(i)][col] *= rsqrt(a[tile_row(i)][tile_row(i)]);
  __syncthreads();
  return true;
}

/// One element of tile·x, for the first tile_size threads.
__device__ inline double tile_times(const SharedTile& tile, const double* x) {
  double total = 0;
#pragma unroll 8
  for (int k = 0; k < tile_size; ++k) total += tile[threadIdx.x][k] * x[k];
  return total;
}

/// Finishes column k: the tiles under the diagonal, and piece k of y = L⁻¹·b. Each block factors the
/// diagonal tile for itself, which is quicker than a barrier.
template <class Shape, class Team>
__device__ bool factor_column(const Team& team, const Workspace<Shape>& w, int k, SharedTile& a,
                              SharedTile& inverse) {
  load_tile(a, w.tile(k, k));
  if (!invert_factor(a, inverse)) return false;
  if (team.block() == team.blocks() - 1) {
    for (int i = 0; i < tile_rows_per_thread; ++i) {
      w.diagonal_factors[k * tile_area + tile_row(i) * tile_size + tile_col()] =
          inverse[tile_row(i)][tile_col()];
    }
    if (threadIdx.x < tile_size)
      w.step[k * tile_size + threadIdx.x] = tile_times(inverse, w.right_side + k * tile_size);
  }
  for (int below = w.below_start[k] + team.block(); below < w.below_start[k + 1]; below += team.blocks()) {
    double* tile = w.tile(w.below_rows[below], k);
    load_tile(a, tile);
    __syncthreads();
    const auto product = times_transpose(a, inverse);
#pragma unroll
    for (int i = 0; i < tile_rows_per_thread; ++i) tile[tile_row(i) * tile_size + tile_col()] = product[i];
    __syncthreads();
  }
  return true;
}

/// Subtracts column k's share from the tiles to its right, and from the right side.
template <class Shape, class Team>
__device__ void update_trailing(const Team& team, const Workspace<Shape>& w, int k, SharedTile& a,
                                SharedTile& b) {
  const int* rows = w.below_rows + w.below_start[k];
  const int count = w.below_start[k + 1] - w.below_start[k];
  for (int item = team.block(), first = 0, row = 0; item < count * (count + 1) / 2; item += team.blocks()) {
    while (item > first + row) first += ++row;
    const int col = item - first;
    load_tile(a, w.tile(rows[row], k));
    load_tile(b, w.tile(rows[col], k));
    __syncthreads();
    const auto product = times_transpose(a, b);
    double* tile = w.tile(rows[row], rows[col]);
#pragma unroll
    for (int i = 0; i < tile_rows_per_thread; ++i) tile[tile_row(i) * tile_size + tile_col()] -= product[i];
    if (row == col && threadIdx.x < tile_size) {
      w.right_side[rows[row] * tile_size + threadIdx.x] -= tile_times(a, w.step + k * tile_size);
    }
    __syncthreads();
  }
}

/// This warp's part of tileᵀ·x, one element a lane.
__device__ inline double transpose_times(const double* tile, const double* x) {
  double total = 0;
#pragma unroll
  for (int i = 0; i < tile_rows_per_thread; ++i)
    total += tile[tile_row(i) * tile_size + tile_col()] * x[tile_row(i)];
  return total;
}

__device__ inline double sum_over_warps(double part, SharedTile& parts) {
  parts[tile_row(0)][tile_col()] = part;
  __syncthreads();
  double total = 0;
  for (int warp = 0; warp < block_warps; ++warp) total += parts[warp][tile_col()];
  return total;
}

/// step = L⁻ᵀ·y, by one block.
template <class Shape>
__device__ void substitute_backwards(const Workspace<Shape>& w, SharedTile& a, SharedTile& b) {
  for (int k = w.unknowns / tile_size - 1; k >= 0; --k) {
    double* piece = w.step + k * tile_size;
    double part = 0;
#pragma unroll 4
    for (int below = w.below_start[k]; below < w.below_start[k + 1]; ++below) {
      part += transpose_times(w.tile(w.below_rows[below], k), w.step + w.below_rows[below] * tile_size);
    }
    const double known = sum_over_warps(part, a);
    if (threadIdx.x < tile_size) piece[threadIdx.x] -= known;
    __syncthreads();
    const double solved = sum_over_warps(transpose_times(w.diagonal_factors + k * tile_area, piece), b);
    if (threadIdx.x < tile_size) piece[threadIdx.x] = solved;
    __syncthreads();
  }
}

/// Solves S·step = right_side. The team is one block or the grid, and must sync before it reads the step.
template <class Shape, class Team>
__device__ __noinline__ bool solve_by_tiles(const Team& team, const Workspace<Shape>& w, SharedTile& a,
                                            SharedTile& b) {
  for (int k = 0; k < w.unknowns / tile_size; ++k) {
    if (!factor_column(team, w, k, a, b)) return false;
    team.sync();
    update_trailing(team, w, k, a, b);
    team.sync();
  }
  if (team.block() == 0) substitute_backwards(w, a, b);
  return true;
}

}  // namespace lktrack::solver::cuda
