// Bundle adjustment as one cooperative kernel. Barriers across the grid separate its phases, and every
// thread follows the same trust region, so the host launches once and waits once. Under a display's watchdog,
// a large adjustment is launched a few iterations at a time, which gives the same result.

#include <algorithm>

#include "cuda_solver.cuh"
#include "solver/pcg.hpp"
#include "solver/schur_steps.hpp"
#include "solver/workspace_binding.hpp"
#include "tile_cholesky.cuh"

namespace lktrack::solver::cuda {
namespace {

constexpr int point_lanes = 8;
using PointTeam = LaneTeam<point_lanes>;

/// Up to this size one block factors the system alone, and spares the grid its barriers.
constexpr int max_unknowns_for_one_block = 3 * tile_size;

// The phases are not inlined, so that each has the registers to itself.

template <class Shape>
__device__ __noinline__ void eliminate_points(const Workspace<Shape>& w, int current, double damping) {
  const PointTeam team;
  for (int point = team.index(); point < w.point_count; point += team.count()) {
    eliminate_point(team, w, current, damping, point);
  }
}

template <class Shape>
__device__ __noinline__ void linearise_pose_priors(const GridTeam& grid, const Workspace<Shape>& w,
                                                   int current) {
  linearise_priors(grid, w, current);
}

/// One of the observations of the same point in an earlier `frame`, or −1.
template <class Shape>
__device__ int find_partner(const Workspace<Shape>& w, int observation, int frame) {
  int low = w.point_start[w.point_of_observation[observation]], high = observation;
  while (low < high) {
    const int middle = (low + high) / 2, found = w.observations[middle].frame;
    if (found == frame) return middle;
    if (found < frame) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return -1;
}

template <class Shape, class Team>
__device__ __noinline__ void sum_float_pair(const Workspace<Shape>& w, int pair) {
  const Team team;
  const auto [row, col] = w.pairs[pair];
  const int frame = w.frame_of_row[row], other_frame = w.frame_of_row[col];
  typename Shape::FrameBlock block;
  FloatPairSum<Shape, Shape::block> sum;
  for (int i = w.frame_start[frame] + team.rank(), terms = 0; i < w.frame_start[frame + 1];
       i += team.size()) {
    const int own = w.frame_observations[i], partner = find_partner(w, own, other_frame);
    if (partner < 0) continue;
    sum.add(w.frame_couplings[own], w.frame_couplings[partner]);
    if (++terms % sum.most_terms == 0) sum.move_to(block);
  }
  sum.move_to(block);
  team.sum(block);
  if (team.rank() == 0) store_pair(w, block, pair);
}

template <class Shape, class Team>
__device__ __noinline__ void sum_pair(const Workspace<Shape>& w, int pair) {
  if constexpr (!Shape::is_general) {
    if (w.has_float_pairs) return sum_float_pair<Shape, Team>(w, pair);
  }
  const Team team;
  const auto [row, col] = w.pairs[pair];
  const int frame = w.frame_of_row[row], other_frame = w.frame_of_row[col];
  typename Shape::FrameBlock block;
  for (int i = w.frame_start[frame] + team.rank(); i < w.frame_start[frame + 1]; i += team.size()) {
    const int own = w.frame_observations[i], partner = find_partner(w, own, other_frame);
    if (partner < 0) continue;
    if constexpr (Shape::is_general) {
      add_rig_terms(block, w, own, partner);
    } else {
      add_pair_term(block, w.rows[own], w.rows[partner]);
    }
  }
  team.sum(block);
  if (team.rank() == 0) store_pair(w, block, pair);
}

template <class Shape>
__device__ __noinline__ void sum_blocks(const Workspace<Shape>& w, int current, double damping) {
  const BlockTeam block;
  for (int row = block.index(); row < w.row_count; row += block.count()) {
    sum_diagonal(block, w, current, damping, row);
  }
  // The rest is dealt out from the last block, which has the least to do so far.
  const int from_end = block.count() - 1 - block.index();
  for (int frame = from_end; w.has_shared && frame < w.frame_count; frame += block.count()) {
    sum_shared(block, w, frame);
  }
  if (w.pair_count <= 4 * block.count()) {
    for (int pair = from_end; pair < w.pair_count; pair += block.count()) sum_pair<Shape, BlockTeam>(w, pair);
  } else {
    const WarpTeam warp;
    for (int pair = warp.index(); pair < w.pair_count; pair += warp.count())
      sum_pair<Shape, WarpTeam>(w, pair);
  }
}

template <class Shape>
__device__ __noinline__ bool solve_system(const GridTeam& grid, const Workspace<Shape>& w) {
  __shared__ SharedTile a, b;
  if (w.uses_pcg) {
    solve_by_pcg(grid, WarpTeam(), w);
    return true;
  }
  bool solved = true;
  if (w.unknowns > max_unknowns_for_one_block) {
    solved = solve_by_tiles(grid, w, a, b);
  } else if (grid.block() == 0) {
    solved = solve_by_tiles(BlockTeam(), w, a, b);
  }
  return team_total(grid, solved ? 0.0 : 1.0) == 0;
}

template <class Shape>
__device__ __noinline__ bool solve_for_step(const GridTeam& grid, const Workspace<Shape>& w, int current,
                                            double damping) {
  eliminate_points(w, current, damping);
  if constexpr (Shape::is_general) linearise_pose_priors(grid, w, current);
  clear_system(grid, w);
  grid.sync();
  sum_blocks(w, current, damping);
  grid.sync();
  if (w.has_shared) {
    if (grid.rank() < warp_threads) sum_shared_corner(WarpTeam(), w, current, damping);
    grid.sync();
  }
  return solve_system(grid, w);
}

template <class Shape>
__device__ __noinline__ double starting_cost(const GridTeam& grid, const Workspace<Shape>& w) {
  start_unknowns(grid, w);
  grid.sync();
  const PointTeam team;
  double cost = priors_cost(grid, w, 0);
  for (int point = team.index(); point < w.point_count; point += team.count()) {
    cost += point_cost(team, w, 0, point, w.point_values[0][point]);
  }
  return team_total(grid, cost);
}

template <class Shape>
__device__ __noinline__ double trial_cost(const GridTeam& grid, const Workspace<Shape>& w, int current) {
  step_frames(grid, w, current);
  grid.sync();
  const PointTeam team;
  double cost = priors_cost(grid, w, 1 - current);
  for (int point = team.index(); point < w.point_count; point += team.count()) {
    cost += step_point(team, w, current, point);
  }
  return team_total(grid, cost);
}

template <class Shape>
__host__ __device__ bool is_finished(const Workspace<Shape>& w, const TrustRegion& region) {
  return region.converged || region.iterations >= w.options.max_iterations;
}

/// Goes on from `region`, for at most `iterations`.
template <class Shape>
__global__ void __launch_bounds__(block_threads, 1)
    adjust_kernel(const __grid_constant__ Workspace<Shape> w, double* grid_parts, TrustRegion region,
                  int iterations) {
  const GridTeam grid{grid_parts};
  if (region.iterations == 0) region.initial_cost = region.cost = starting_cost(grid, w);
  for (; iterations > 0 && !is_finished(w, region); --iterations) {
    const bool solved = solve_for_step(grid, w, region.current, region.damping);
    region.judge(solved ? trial_cost(grid, w, region.current) : HUGE_VAL, w.options.tolerance);
  }
  if (grid.rank() == 0) *w.region = region;
  if (!is_finished(w, region)) return;
  if (w.options.intrinsics_information && w.has_shared) {
    if (solve_for_step(grid, w, region.current, covariance_damping) && grid.rank() == 0) read_information(w);
  }
  finish_frames(grid, w, region.current);
  const PointTeam team;
  for (int point = team.index(); point < w.point_count; point += team.count()) {
    finish_point(team, w, region.current, point);
  }
}

/// A watchdog allows about two seconds. This leaves a window in one launch, and gives a whole map one for
/// each iteration. A pair of frames costs about as much as a hundred observations.
int iterations_under_watchdog(const BundleProblem& problem, const BundleLayout& layout) {
  return 1 + static_cast<int>(1'000'000 / (1 + problem.observations.size() + 100 * layout.pairs.size()));
}

template <class Shape>
BundleStats adjust_on_device(DeviceMemory& memory, int max_blocks, int iterations_at_once,
                             BundleProblem& problem, const BundleLayout& layout,
                             const BundleOptions& options) {
  // A barrier costs more in a larger grid, so a small problem takes only the blocks that it can fill.
  const std::size_t useful = std::max(problem.points.size() * point_lanes / block_threads,
                                      layout.frame_of_row.size() + layout.pairs.size());
  const int blocks = static_cast<int>(std::min<std::size_t>(useful + 1, max_blocks));
  double* grid_parts = nullptr;
  Workspace<Shape> workspace = memory.upload([&] {
    const Workspace<Shape> placed = bind_workspace<Shape>(memory, problem, layout, options);
    memory.scratch(grid_parts, 2 * blocks * max_grid_sum);
    return placed;
  });
  TrustRegion region{.damping = options.initial_damping};
  void* arguments[] = {&workspace, &grid_parts, &region, &iterations_at_once};
  do {
    check(cudaLaunchCooperativeKernel(adjust_kernel<Shape>, blocks, block_threads, arguments, 0,
                                      memory.stream()),
          "starting an adjustment");
    memory.download();
    region = *memory.fetched(workspace.region);
  } while (!is_finished(workspace, region));
  return read_results(workspace, memory, problem);
}

}  // namespace

BundleStats CudaSolver::adjust(BundleProblem& problem, const BundleOptions& options) {
  const BundleLayout layout = lay_out(problem, options);
  const int at_once = has_watchdog_ ? iterations_under_watchdog(problem, layout) : options.max_iterations;
  return with_shape(layout, [&](auto shape) {
    return adjust_on_device<decltype(shape)>(memory_, multiprocessors_, at_once, problem, layout, options);
  });
}

}  // namespace lktrack::solver::cuda
