#include "solver/cpu/tile_cholesky.hpp"

#include <Eigen/Cholesky>
#include <span>

#include "solver/cpu/parallel.hpp"

namespace lktrack::solver {
namespace {

using Tile = Eigen::Matrix<double, tile_size, tile_size, Eigen::RowMajor>;
using TileMap = Eigen::Map<Tile>;
using PieceMap = Eigen::Map<Eigen::Matrix<double, tile_size, 1>>;

/// target −= a·b. This is nearly all of the work, and Eigen cannot choose its instructions at load time.
LKTRACK_VECTORISED void subtract_tile_product(double* __restrict target, const double* a, const double* b) {
  for (int row = 0; row < tile_size; ++row) {
    double sums[tile_size] = {};
    for (int k = 0; k < tile_size; ++k) {
#pragma omp simd
      for (int col = 0; col < tile_size; ++col) sums[col] += a[row * tile_size + k] * b[k * tile_size + col];
    }
    for (int col = 0; col < tile_size; ++col) target[row * tile_size + col] -= sums[col];
  }
}

}  // namespace

bool solve_by_tiles(const BundleLayout& layout, double* tiles, double* diagonal_factors, double* b,
                    int threads) {
  const auto tile = [&](int row, int col) {
    return tiles + static_cast<std::size_t>(layout.tile_row_base[row] + col) * tile_area;
  };
  const auto piece = [&](int row) { return PieceMap(b + row * tile_size); };
  const auto below = [&](int col) {
    return std::span(layout.below_rows)
        .subspan(layout.below_start[col], layout.below_start[col + 1] - layout.below_start[col]);
  };
  const int size = layout.unknowns / tile_size;
  for (int k = 0; k < size; ++k) {
    const Eigen::LLT<Tile> cholesky(TileMap(tile(k, k)));
    if (cholesky.info() != Eigen::Success) return false;
    TileMap(diagonal_factors + k * tile_area) = cholesky.matrixLLT();
    cholesky.matrixL().solveInPlace(piece(k));
    const auto rows = below(k);
    for (const int row : rows) {
      cholesky.matrixU().solveInPlace<Eigen::OnTheRight>(TileMap(tile(row, k)));
      piece(row) -= TileMap(tile(row, k)).lazyProduct(piece(k));
    }
    const int count = static_cast<int>(rows.size());
    ThreadPool::shared().for_each_range(count, 1, std::min(threads, count / 8), [&](int col, int /*end*/) {
      const Tile transposed = TileMap(tile(rows[col], k)).transpose();
      for (const int row : rows.subspan(col)) {
        subtract_tile_product(tile(row, rows[col]), tile(row, k), transposed.data());
      }
    });
  }
  for (int k = size - 1; k >= 0; --k) {
    for (const int row : below(k)) piece(k) -= TileMap(tile(row, k)).transpose().lazyProduct(piece(row));
    TileMap(diagonal_factors + k * tile_area)
        .transpose()
        .triangularView<Eigen::Upper>()
        .solveInPlace(piece(k));
  }
  return true;
}

}  // namespace lktrack::solver
