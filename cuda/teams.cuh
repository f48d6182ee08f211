#pragma once

// The teams of solver/team.hpp on CUDA. Every kernel runs blocks of block_threads threads.

#include <cooperative_groups.h>

#include "math/matrix.hpp"

namespace lktrack::solver::cuda {

inline constexpr int warp_threads = 32;
inline constexpr int block_threads = 256;
inline constexpr int block_warps = block_threads / warp_threads;
inline constexpr int max_block_sum = 81;  // Elements in the largest matrix that a block sums.
inline constexpr int max_grid_sum = 8;

/// `Lanes` neighbouring threads of a warp.
template <int Lanes>
struct LaneTeam {
  __device__ int rank() const { return threadIdx.x % Lanes; }
  __device__ int size() const { return Lanes; }
  /// This team's number in the grid, and how many there are.
  __device__ int index() const { return (blockIdx.x * block_threads + threadIdx.x) / Lanes; }
  __device__ int count() const { return gridDim.x * block_threads / Lanes; }
  __device__ unsigned mask() const {
    return ~0U >> (warp_threads - Lanes) << (threadIdx.x % warp_threads - rank());
  }
  __device__ void sync() const { __syncwarp(mask()); }

  template <int Rows, int Cols>
  __device__ __forceinline__ void sum(Matrix<double, Rows, Cols>& total) const {
#pragma unroll 1
    for (int stride = Lanes / 2; stride > 0; stride /= 2) {
#pragma unroll
      for (int i = 0; i < Rows * Cols; ++i) total[i] += __shfl_xor_sync(mask(), total[i], stride);
    }
  }
};

using WarpTeam = LaneTeam<warp_threads>;

/// Room for each warp's part of a sum, and the total.
__device__ inline double* block_sum_memory() {
  __shared__ double parts[(block_warps + 1) * max_block_sum];
  return parts;
}

struct BlockTeam {
  __device__ int rank() const { return threadIdx.x; }
  __device__ int size() const { return block_threads; }
  __device__ int index() const { return blockIdx.x; }
  __device__ int count() const { return gridDim.x; }
  /// This thread's block among the team's blocks.
  __device__ int block() const { return 0; }
  __device__ int blocks() const { return 1; }
  __device__ void sync() const { __syncthreads(); }

  template <int Rows, int Cols>
  __device__ __forceinline__ void sum(Matrix<double, Rows, Cols>& total) const {
    static_assert(Rows * Cols <= max_block_sum);
    double* parts = block_sum_memory();
    double* totals = parts + block_warps * max_block_sum;
    WarpTeam().sum(total);
    if (WarpTeam().rank() == 0) {
#pragma unroll
      for (int i = 0; i < Rows * Cols; ++i) parts[rank() / warp_threads * max_block_sum + i] = total[i];
    }
    sync();
    if (rank() < Rows * Cols) {
      double value = 0;
      for (int warp = 0; warp < block_warps; ++warp) value += parts[warp * max_block_sum + rank()];
      totals[rank()] = value;
    }
    sync();
#pragma unroll
    for (int i = 0; i < Rows * Cols; ++i) total[i] = totals[i];
  }
};

/// All threads of a cooperative launch.
struct GridTeam {
  /// 2·blocks·max_grid_sum values. Sums use the two halves in turn, so each needs only one barrier.
  double* parts;
  mutable int half = 0;

  __device__ int rank() const { return blockIdx.x * block_threads + threadIdx.x; }
  __device__ int size() const { return gridDim.x * block_threads; }
  __device__ int block() const { return blockIdx.x; }
  __device__ int blocks() const { return gridDim.x; }
  __device__ void sync() const { cooperative_groups::this_grid().sync(); }

  template <int Rows, int Cols>
  __device__ __forceinline__ void sum(Matrix<double, Rows, Cols>& total) const {
    static_assert(Rows * Cols <= max_grid_sum);
    double* mine = parts + half * blocks() * max_grid_sum;
    half = 1 - half;
    BlockTeam().sum(total);
    if (threadIdx.x == 0) {
#pragma unroll
      for (int i = 0; i < Rows * Cols; ++i) mine[block() * max_grid_sum + i] = total[i];
    }
    sync();
    total = {};
    for (int other = WarpTeam().rank(); other < blocks(); other += warp_threads) {
#pragma unroll
      for (int i = 0; i < Rows * Cols; ++i) total[i] += mine[other * max_grid_sum + i];
    }
    WarpTeam().sum(total);
  }
};

}  // namespace lktrack::solver::cuda
