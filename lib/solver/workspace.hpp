#pragma once

// The arrays of one bundle adjustment, as plain pointers into host or device memory.

#include "solver/bundle_layout.hpp"
#include "solver/reprojection.hpp"
#include "solver/trust_region.hpp"

namespace lktrack::solver {

/// A frame's pose when the adjustment began. Its points stay relative to this until the end, so they do
/// not depend on any unknown pose.
struct Anchor {
  Mat3d world_from_cam;
  Vec3d centre;
};

struct FrameUnknowns {
  SE3d cam_from_pivot;
  Vec3d lens;
};

/// One observation's rows of the weighted linear system. See schur_steps.hpp for the symbols.
template <int Block>
struct ObservationRows {
  Matd<2, Block> frame;  ///< F
  Matd<2, 3> point;      ///< E, and after elimination Q
  Vec2d residual;        ///< r, and after elimination r̃
};

struct PointFactor {
  Mat3d inverse_factor;  ///< L⁻¹
  Vec3d gradient;        ///< g = L⁻¹·Eᵀ·r
};

/// What the observations in one frame add to the shared intrinsics' rows.
struct SharedSums {
  Matd<6, 6> hessian;
  Vec6d gradient;
  Vec6d curvature;  ///< The Hessian's diagonal before elimination.
};

/// `Block` is BundleLayout::block_size. Arrays of two hold the accepted and the trial unknowns.
template <int Block>
struct Workspace {
  using FrameBlock = Matd<Block, Block>;

  SharedIntrinsics intrinsics;
  BundleOptions options;
  double own_focal_weight;
  int frame_count, point_count, row_count, pair_count, shared_offset, unknowns, tile_count;
  bool has_shared, uses_pcg;

  // The problem and its layout.
  const BundleFrame* frames;
  const BundlePoint* points;
  const BundleObservation* observations;
  const BlockPair* pairs;
  const int *point_start, *row_of_frame, *frame_of_row, *point_of_observation, *frame_start,
      *frame_observations, *pair_start, *column_start, *column_pairs, *tile_row_base, *below_start,
      *below_rows;

  // The unknowns.
  Anchor* anchors;
  FrameUnknowns* frame_values[2];
  View* views[2];
  Vec3d* point_values[2];
  Vec6d* shared_values[2];

  // The linear system. The dense solver keeps the matrix in `tiles`, PCG in the blocks.
  ObservationRows<Block>* rows;
  Matd<2, 6>* shared_rows;  ///< K
  PointFactor* point_factors;
  Matd<3, 6>* point_coupling;  ///< Qᵀ·K
  SharedSums* shared_sums;
  double *tiles, *diagonal_factors;
  FrameBlock *diagonal_blocks, *pair_blocks, *preconditioner;
  Matd<6, Block>* shared_blocks;
  Matd<6, 6>* shared_corner;  ///< The block, then its inverse.
  double *right_side, *step, *pcg_vectors;

  // The results.
  TrustRegion* region;
  Vec6d* solved_intrinsics;
  Matd<6, 6>* information;
  BundleFrame* solved_frames;
  Vec3d* solved_points;
  float *errors, *rho_information;

  LKTRACK_HD Loss loss() const { return {options.loss_scale}; }
  LKTRACK_HD double* tile(int row, int col) const {
    return tiles + static_cast<std::size_t>(tile_row_base[row] + col) * tile_area;
  }
  /// An element on or under the diagonal.
  LKTRACK_HD double& element(int row, int col) const {
    return tile(row / tile_size, col / tile_size)[row % tile_size * tile_size + col % tile_size];
  }
};

}  // namespace lktrack::solver
