#pragma once

// The arrays of one bundle adjustment, as plain pointers into host or device memory.

#include "solver/rig_reprojection.hpp"
#include "solver/shape.hpp"
#include "solver/trust_region.hpp"

namespace lktrack::solver {

/// A frame's pose when the adjustment began. Its points stay relative to this until the end, so they do
/// not depend on any unknown pose. A point's unknowns (u, v, ρ) stand for (u, v, 1)/ρ in its anchor.
struct Anchor {
  Mat3d world_from_cam;
  Vec3d centre;
};

struct FrameUnknowns {
  SE3d cam_from_pivot;
  Vec3d lens;
};

/// One observation's rows of the weighted linear system. See schur_steps.hpp for the symbols.
template <class Shape>
struct ObservationRows {
  Matd<2, Shape::block> frame;  ///< F
  Matd<2, 3> point;             ///< E, and after elimination Q
  Vec2d residual;               ///< r, and after elimination r̃
};

/// W = Qᵀ·F of one observation.
template <class Shape>
struct alignas(16) FrameCoupling {
  Matrix<float, 3, Shape::padded_block> w;
};

struct SolvedPoint {
  Vec3d bearing;
  double inverse_depth;
};

struct PointFactor {
  Mat3d inverse_factor;  ///< L⁻¹
  Vec3d gradient;        ///< g = L⁻¹·Eᵀ·r
};

/// What the observations in one frame add to the shared intrinsics' rows.
template <class Shape>
struct SharedSums {
  Matd<Shape::shared, Shape::shared> hessian;
  Matd<Shape::shared, 1> gradient;
  Matd<Shape::shared, 1> curvature;  ///< The Hessian's diagonal before elimination.
};

/// What a pose prior adds to the rows of the frame at one of its ends.
struct PriorTerms {
  Matd<6, 6> hessian;
  Matd<6, 6> coupling;  ///< In the columns of the frame at its other end.
  Vec6d gradient;
};

/// `Shape` is a ProblemShape. Arrays of two hold the accepted and the trial unknowns.
template <class Shape>
struct Workspace {
  using FrameBlock = typename Shape::FrameBlock;

  SharedIntrinsics intrinsics;
  BundleOptions options;
  double own_focal_weight;
  int frame_count, point_count, row_count, pair_count, prior_count, shared_offset, unknowns, tile_count;
  bool has_shared, uses_pcg, has_float_pairs;

  // The problem and its layout.
  const BundleFrame* frames;
  const BundlePoint* points;
  const BundleObservation* observations;
  const BlockPair* pairs;
  const int *point_start, *row_of_frame, *frame_of_row, *point_of_observation, *frame_start,
      *frame_observations, *pair_start, *column_start, *column_pairs, *tile_row_base, *below_start,
      *below_rows;

  // Only in a general problem.
  const RigCamera* other_cameras;
  const PosePrior* priors;
  const int *prior_start, *prior_ends;
  PriorTerms* prior_terms;  ///< For each end.
  Anchor* point_anchors;    ///< For each point, its anchor turned to face it.

  // The unknowns.
  Anchor* anchors;
  FrameUnknowns* frame_values[2];
  View* views[2];
  Vec3d* point_values[2];
  IntrinsicVector* shared_values[2];

  // The linear system. The dense solver keeps the matrix in `tiles`, PCG in the blocks.
  ObservationRows<Shape>* rows;
  Matd<2, Shape::shared>* shared_rows;  ///< K
  FrameCoupling<Shape>* frame_couplings;
  PointFactor* point_factors;
  Matd<3, Shape::shared>* point_coupling;  ///< Qᵀ·K
  SharedSums<Shape>* shared_sums;
  double *tiles, *diagonal_factors;
  FrameBlock *diagonal_blocks, *pair_blocks, *preconditioner;
  Matd<Shape::shared, Shape::block>* shared_blocks;
  Matd<Shape::shared, Shape::shared>* shared_corner;  ///< The block, then its inverse.
  double *right_side, *step, *pcg_vectors;

  // The results.
  TrustRegion* region;
  IntrinsicVector* solved_intrinsics;
  IntrinsicMatrix* information;
  BundleFrame* solved_frames;
  SolvedPoint* solved_points;
  float *errors, *rho_information;

  LKTRACK_HD Loss loss() const { return {options.loss_scale}; }
  LKTRACK_HD const Anchor& anchor_of(int point) const {
    return Shape::is_general ? point_anchors[point] : anchors[points[point].anchor];
  }
  LKTRACK_HD double* tile(int row, int col) const {
    return tiles + static_cast<std::size_t>(tile_row_base[row] + col) * tile_area;
  }
  /// An element on or under the diagonal.
  LKTRACK_HD double& element(int row, int col) const {
    return tile(row / tile_size, col / tile_size)[row % tile_size * tile_size + col % tile_size];
  }
};

}  // namespace lktrack::solver
