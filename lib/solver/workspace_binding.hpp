#pragma once

// Placing a Workspace in a back end's memory, and reading its results. A `Memory` provides:
//
//   input(vector)             the vector's elements, where the back end can read them
//   scratch(pointer, count)   points `pointer` at uninitialised elements
//   output(pointer, count)    the same, for elements that the host reads afterwards
//   fetched(pointer)          where the host can read an output

#include <algorithm>

#include "solver/workspace.hpp"

namespace lktrack::solver {

template <class Shape, class Memory>
void bind_inputs(Workspace<Shape>& w, Memory& memory, const BundleProblem& problem,
                 const BundleLayout& layout) {
  w.frames = memory.input(problem.frames);
  w.points = memory.input(problem.points);
  w.observations = memory.input(problem.observations);
  w.point_start = memory.input(problem.point_start);
  w.pairs = memory.input(layout.pairs);
  w.row_of_frame = memory.input(layout.row_of_frame);
  w.frame_of_row = memory.input(layout.frame_of_row);
  w.point_of_observation = memory.input(layout.point_of_observation);
  w.frame_start = memory.input(layout.frame_start);
  w.frame_observations = memory.input(layout.frame_observations);
  w.pair_start = memory.input(layout.pair_start);
  w.column_start = memory.input(layout.column_start);
  w.column_pairs = memory.input(layout.column_pairs);
  w.tile_row_base = memory.input(layout.tile_row_base);
  w.below_start = memory.input(layout.below_start);
  w.below_rows = memory.input(layout.below_rows);
  w.other_cameras = memory.input(problem.other_cameras);
  w.priors = memory.input(problem.priors);
  w.prior_start = memory.input(layout.prior_start);
  w.prior_ends = memory.input(layout.prior_ends);
}

template <class Shape, class Memory>
void bind_scratch(Workspace<Shape>& w, Memory& memory, std::size_t observations) {
  memory.scratch(w.anchors, w.frame_count);
  for (int copy = 0; copy < 2; ++copy) {
    memory.scratch(w.frame_values[copy], w.frame_count);
    memory.scratch(w.views[copy], w.frame_count);
    memory.scratch(w.point_values[copy], w.point_count);
    memory.scratch(w.shared_values[copy], 1);
  }
  memory.scratch(w.rows, observations);
  if (w.has_float_pairs) memory.scratch(w.frame_couplings, observations);
  memory.scratch(w.point_factors, w.point_count);
  memory.scratch(w.right_side, w.unknowns);
  memory.scratch(w.step, w.unknowns);
  if (Shape::is_general) {
    memory.scratch(w.point_anchors, w.point_count);
    memory.scratch(w.prior_terms, 2 * w.prior_count);
  }
  if (w.has_shared) {
    memory.scratch(w.shared_rows, observations);
    memory.scratch(w.point_coupling, w.point_count);
    memory.scratch(w.shared_sums, w.frame_count);
  }
  if (w.uses_pcg) {
    memory.scratch(w.diagonal_blocks, w.row_count);
    memory.scratch(w.preconditioner, w.row_count);
    memory.scratch(w.pair_blocks, w.pair_count);
    memory.scratch(w.shared_blocks, w.row_count);
    memory.scratch(w.shared_corner, 2);
    memory.scratch(w.pcg_vectors, 3 * w.unknowns);
  } else {
    memory.scratch(w.tiles, static_cast<std::size_t>(w.tile_count) * tile_area);
    memory.scratch(w.diagonal_factors, w.unknowns * tile_size);
  }
}

template <class Shape, class Memory>
Workspace<Shape> bind_workspace(Memory& memory, const BundleProblem& problem, const BundleLayout& layout,
                                const BundleOptions& options) {
  Workspace<Shape> w{};
  w.intrinsics = problem.intrinsics;
  w.options = options;
  w.own_focal_weight = problem.own_focal_weight;
  w.frame_count = static_cast<int>(problem.frames.size());
  w.point_count = static_cast<int>(problem.points.size());
  w.row_count = static_cast<int>(layout.frame_of_row.size());
  w.pair_count = static_cast<int>(layout.pairs.size());
  w.prior_count = static_cast<int>(problem.priors.size());
  w.shared_offset = layout.shared_offset;
  w.unknowns = layout.unknowns;
  w.tile_count = layout.tile_count;
  w.has_shared = layout.has_shared;
  w.uses_pcg = layout.uses_pcg;
  w.has_float_pairs = options.single_precision && !Shape::is_general;
  bind_inputs(w, memory, problem, layout);
  memory.output(w.region, 1);
  memory.output(w.solved_intrinsics, 1);
  memory.output(w.information, 1);
  memory.output(w.solved_frames, w.frame_count);
  memory.output(w.solved_points, w.point_count);
  memory.output(w.errors, problem.observations.size());
  memory.output(w.rho_information, w.point_count);
  bind_scratch(w, memory, problem.observations.size());
  return w;
}

template <class Shape, class Memory>
BundleStats read_results(const Workspace<Shape>& w, const Memory& memory, BundleProblem& problem) {
  const IntrinsicVector& intrinsics = *memory.fetched(w.solved_intrinsics);
  problem.intrinsics.camera = with_intrinsics(problem.intrinsics.camera, intrinsics);
  problem.intrinsics.readout = intrinsics[readout_time];
  std::copy_n(memory.fetched(w.solved_frames), w.frame_count, problem.frames.begin());
  const SolvedPoint* points = memory.fetched(w.solved_points);
  for (int point = 0; point < w.point_count; ++point) {
    problem.points[point].bearing = points[point].bearing;
    problem.points[point].inverse_depth = points[point].inverse_depth;
  }

  const TrustRegion& region = *memory.fetched(w.region);
  const float* errors = memory.fetched(w.errors);
  const float* rho_information = memory.fetched(w.rho_information);
  return {region.initial_cost,
          region.cost,
          region.iterations,
          region.converged,
          w.uses_pcg,
          {errors, errors + problem.observations.size()},
          {rho_information, rho_information + w.point_count},
          *memory.fetched(w.information)};
}

}  // namespace lktrack::solver
