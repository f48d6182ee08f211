#include <memory_resource>
#include <numeric>

#include "solver/cpu/cpu_solver.hpp"
#include "solver/cpu/parallel.hpp"
#include "solver/cpu/tile_cholesky.hpp"
#include "solver/pcg.hpp"
#include "solver/schur_steps.hpp"
#include "solver/workspace_binding.hpp"

namespace lktrack::solver {
namespace {

constexpr int points_per_range = 256;
constexpr std::size_t reused_bytes = 8 << 20;

/// The Memory of workspace_binding.hpp.
class HostMemory {
 public:
  explicit HostMemory(std::vector<std::byte>& first_bytes) : arena_(first_bytes.data(), first_bytes.size()) {}

  template <class T>
  const T* input(const std::vector<T>& values) {
    return values.data();
  }
  template <class T>
  void scratch(T*& pointer, std::size_t count) {
    pointer = static_cast<T*>(arena_.allocate(count * sizeof(T), 64));
  }
  template <class T>
  void output(T*& pointer, std::size_t count) {
    scratch(pointer, count);
  }
  template <class T>
  const T* fetched(const T* pointer) const {
    return pointer;
  }

 private:
  std::pmr::monotonic_buffer_resource arena_;
};

template <class Shape>
LKTRACK_VECTORISED void eliminate_points(const Workspace<Shape>& w, double damping, int first, int end) {
  for (int point = first; point < end; ++point)
    eliminate_point(SoloTeam{}, w, w.region->current, damping, point);
}

/// Calls visit(block, other) for each earlier observation of the same point whose frame has a block.
template <class Shape, class Visit>
LKTRACK_HD void for_each_partner(const Workspace<Shape>& w, const std::vector<int>& block_of_frame, int index,
                                 Visit visit) {
  for (int other = w.point_start[w.point_of_observation[index]]; other < index; ++other) {
    if (const int block = block_of_frame[w.observations[other].frame]; block >= 0) visit(block, other);
  }
}

/// All blocks in one frame's row. A CPU does best to visit each of the row's terms once and scatter it.
template <class Shape>
LKTRACK_VECTORISED void sum_frame_row(const Workspace<Shape>& w, double damping, int frame) {
  if (w.has_shared) sum_shared(SoloTeam{}, w, frame);
  const int row = w.row_of_frame[frame];
  if (row < 0) return;
  sum_diagonal(SoloTeam{}, w, w.region->current, damping, row);

  const int first_pair = w.pair_start[row], end_pair = w.pair_start[row + 1];
  std::vector<typename Shape::FrameBlock> blocks(end_pair - first_pair);
  std::vector<int> block_of_frame(Shape::is_general ? frame + 1 : frame, -1);  // A rig meets its own frame.
  for (int pair = first_pair; pair < end_pair; ++pair) {
    block_of_frame[w.frame_of_row[w.pairs[pair].col]] = pair - first_pair;
  }
  using FloatSum = FloatPairSum<Shape, Shape::padded_block>;
  std::vector<FloatSum> sums(w.has_float_pairs ? blocks.size() : 0);
  for (int i = w.frame_start[frame], end = w.frame_start[frame + 1]; i < end; ++i) {
    const int index = w.frame_observations[i];
    if (!w.has_float_pairs) {
      for_each_partner(w, block_of_frame, index, [&, own = w.rows[index]](int block, int other) {
        add_pair_term(blocks[block], own, w.rows[other]);
      });
      continue;
    }
    for_each_partner(w, block_of_frame, index, [&, own = w.frame_couplings[index]](int block, int other) {
      sums[block].add(own, w.frame_couplings[other]);
    });
    if ((end - 1 - i) % FloatSum::most_terms != 0) continue;
    for (std::size_t block = 0; block < blocks.size(); ++block) sums[block].move_to(blocks[block]);
  }
  for (int pair = first_pair; pair < end_pair; ++pair) {
    store_pair(w, blocks[pair - first_pair], pair);
  }
}

template <class Shape>
LKTRACK_VECTORISED void run_pcg(const Workspace<Shape>& w) {
  solve_by_pcg(SoloTeam{}, SoloTeam{}, w);
}

template <class Shape>
LKTRACK_VECTORISED double starting_cost(const Workspace<Shape>& w, int first, int end) {
  double total = 0;
  for (int point = first; point < end; ++point)
    total += point_cost(SoloTeam{}, w, 0, point, w.point_values[0][point]);
  return total;
}

template <class Shape>
LKTRACK_VECTORISED double step_points(const Workspace<Shape>& w, int first, int end) {
  double total = 0;
  for (int point = first; point < end; ++point) total += step_point(SoloTeam{}, w, w.region->current, point);
  return total;
}

template <class Shape>
LKTRACK_VECTORISED void finish_points(const Workspace<Shape>& w, int first, int end) {
  for (int point = first; point < end; ++point) finish_point(SoloTeam{}, w, w.region->current, point);
}

template <class Shape>
class HostAdjustment {
 public:
  HostAdjustment(const Workspace<Shape>& workspace, const BundleLayout& layout)
      : w_(workspace), layout_(layout), threads_(threads_for(layout.point_of_observation.size())) {}

  void run() {
    TrustRegion& region = *w_.region;
    start_unknowns(SoloTeam{}, w_);
    const double cost = total_cost(0, starting_cost<Shape>);
    region = {.damping = w_.options.initial_damping, .initial_cost = cost, .cost = cost};
    while (!region.converged && region.iterations < w_.options.max_iterations) {
      region.judge(solve_for_step(region.damping) ? trial_cost() : HUGE_VAL, w_.options.tolerance);
    }
    if (w_.options.intrinsics_information && w_.has_shared && solve_for_step(covariance_damping)) {
      read_information(w_);
    }
    finish_frames(SoloTeam{}, w_, region.current);
    pool_.for_each_range(w_.point_count, points_per_range, threads_,
                         [&](int first, int end) { finish_points(w_, first, end); });
  }

 private:
  double total_cost(int copy, double (*cost_of_points)(const Workspace<Shape>&, int, int)) {
    std::vector<double> parts(w_.point_count / points_per_range + 1);
    pool_.for_each_range(w_.point_count, points_per_range, threads_, [&](int first, int end) {
      parts[first / points_per_range] = cost_of_points(w_, first, end);
    });
    return std::accumulate(parts.begin(), parts.end(), priors_cost(SoloTeam{}, w_, copy));
  }

  double trial_cost() {
    step_frames(SoloTeam{}, w_, w_.region->current);
    return total_cost(1 - w_.region->current, step_points<Shape>);
  }

  bool solve_for_step(double damping) {
    clear_system(SoloTeam{}, w_);
    if constexpr (Shape::is_general) linearise_priors(SoloTeam{}, w_, w_.region->current);
    pool_.for_each_range(w_.point_count, points_per_range, threads_,
                         [&](int first, int end) { eliminate_points(w_, damping, first, end); });
    pool_.for_each_range(w_.frame_count, 1, threads_,
                         [&](int frame, int /*end*/) { sum_frame_row(w_, damping, frame); });
    if (w_.has_shared) sum_shared_corner(SoloTeam{}, w_, w_.region->current, damping);
    if (w_.uses_pcg) {
      run_pcg(w_);
      return true;
    }
    std::copy_n(w_.right_side, w_.unknowns, w_.step);
    return solve_by_tiles(layout_, w_.tiles, w_.diagonal_factors, w_.step, threads_);
  }

  const Workspace<Shape>& w_;
  const BundleLayout& layout_;
  ThreadPool& pool_ = ThreadPool::shared();
  int threads_;
};

template <class Shape>
BundleStats adjust_on_host(HostMemory& memory, BundleProblem& problem, const BundleLayout& layout,
                           const BundleOptions& options) {
  const Workspace<Shape> workspace = bind_workspace<Shape>(memory, problem, layout, options);
  HostAdjustment<Shape>(workspace, layout).run();
  return read_results(workspace, memory, problem);
}

}  // namespace

BundleStats CpuSolver::adjust(BundleProblem& problem, const BundleOptions& options) {
  reused_memory_.resize(reused_bytes);
  HostMemory memory(reused_memory_);
  const BundleLayout layout = lay_out(problem, options);
  return with_shape(
      layout, [&](auto shape) { return adjust_on_host<decltype(shape)>(memory, problem, layout, options); });
}

}  // namespace lktrack::solver
