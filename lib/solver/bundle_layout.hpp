#pragma once

#include <vector>

#include "solver/bundle_problem.hpp"

namespace lktrack::solver {

/// The side of the square tiles that the dense solver works on.
inline constexpr int tile_size = 32;
inline constexpr int tile_area = tile_size * tile_size;

/// Two rows of blocks of the reduced system whose frames share a point or a prior. row > col.
struct BlockPair {
  int row = 0;
  int col = 0;
};

/// The indices that both back ends need to form and solve a problem's reduced system.
///
/// Each frame with an unknown has one row of blocks. The shared intrinsics come last.
struct BundleLayout {
  int block_size = pose_size;  ///< pose_size, plus lens_size if any frame has a lens of its own.
  /// The problem has a rig, a pose prior, a bearing off the plane z = 1, a 360° camera or a free pixel
  /// aspect.
  bool is_general = false;
  bool has_shared = false;
  bool uses_pcg = false;
  int shared_offset = 0;  ///< The first unknown after the frames', on a tile's edge.
  int unknowns = 0;       ///< Padded to whole tiles.

  std::vector<int> row_of_frame;  ///< −1 for a fixed frame.
  std::vector<int> frame_of_row;
  std::vector<int> point_of_observation;
  std::vector<int> frame_start;  ///< Into frame_observations.
  std::vector<int> frame_observations;
  std::vector<int> pair_start;  ///< Into pairs, by row.
  std::vector<BlockPair> pairs;

  // For a general problem. Prior p has the end 2·p at its frame, and 2·p + 1 at its reference.
  std::vector<int> prior_start;  ///< Into prior_ends, by frame.
  std::vector<int> prior_ends;

  // For PCG: the pairs again, by column.
  std::vector<int> column_start;
  std::vector<int> column_pairs;

  // For the dense solver. A video's frames share points with their neighbours, so each row of tiles
  // starts with zeros. The factor keeps those zeros, and they are neither stored nor visited.
  std::vector<int> tile_row_base;  ///< Tile (r, c) is number tile_row_base[r] + c.
  std::vector<int> below_start;    ///< Into below_rows, by column of tiles.
  std::vector<int> below_rows;     ///< The rows that have a tile under the diagonal in that column.
  int tile_count = 0;
};

/// Throws std::invalid_argument for a camera or a prior's frame that the problem does not have.
BundleLayout lay_out(const BundleProblem& problem, const BundleOptions& options);

}  // namespace lktrack::solver
