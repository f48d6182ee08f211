#include "slam/mapping/bundle_adjustment.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

#include "math/statistics.hpp"
#include "slam/calibration/intrinsics_prior.hpp"
#include "slam/mapping/keyframe_insertion.hpp"
#include "slam/mapping/landmark_weights.hpp"

namespace lktrack::slam {
namespace {

/// Completes the problem, and says how to solve it.
solver::BundleOptions complete_problem(const Context& context, const Map& map, solver::BundleProblem& problem,
                                       const AdjustOptions& options) {
  problem.intrinsics = shared_intrinsics(context, map, options.intrinsics);
  problem.own_focal_weight = own_focal_weight(map);
  return {.max_iterations = options.iterations,
          .loss_scale = std::max(map.loss_scale(), options.min_loss_scale),
          .tolerance = options.tolerance,
          .initial_damping = 1e-6,
          .intrinsics_information = options.measure_intrinsics && options.intrinsics != 0,
          .single_precision = options.single_precision};
}

solver::BundleStats solve_selection(const Context& context, const Map& map, Selection& selection,
                                    const AdjustOptions& options) {
  solver::BundleStats stats =
      context.solver.adjust(selection.problem, complete_problem(context, map, selection.problem, options));
  context.stats.mapping.iterations += stats.iterations;
  return stats;
}

void write_back(const Context& context, Map& map, const Selection& selection,
                const solver::BundleStats& stats, bool reweigh) {
  const solver::BundleProblem& problem = selection.problem;
  copy_to_map(selection, stats, map);
  if (reweigh) reweigh_landmarks(context, map, selection.points, problem.point_start, stats.errors);
  for (std::size_t i = 0; i < selection.keyframes.size(); ++i) {
    if ((problem.frames[i].free & free_translation) != 0 || i == 0)
      update_typical_rho(map, selection.keyframes[i]);
  }
}

std::vector<int> last_keyframes(const Map& map, int count) {
  std::vector<int> keyframes(std::min<std::size_t>(count, map.keyframes.size()));
  std::iota(keyframes.begin(), keyframes.end(), static_cast<int>(map.keyframes.size() - keyframes.size()));
  return keyframes;
}

/// For a map too large to factor. Its stretches are all but independent, so their information adds up.
IntrinsicMatrix information_by_stretches(const Context& context, const Map& map, FreeMask free) {
  const int count = static_cast<int>(map.keyframes.size());
  IntrinsicMatrix information;
  const int stretches = count / context.options.mapping.max_keyframes_to_measure + 1;
  for (int stretch = 0; stretch < stretches; ++stretch) {
    std::vector<int> keyframes(count / stretches);
    std::iota(keyframes.begin(), keyframes.end(), stretch * (count / stretches));
    // Reobservations would bring in keyframes from all over the map.
    Selection part = select_problem(context, map, keyframes, false, false);
    for (solver::BundleFrame& frame : part.problem.frames) frame.free = freedom_of(context, map, {});
    information +=
        solve_selection(context, map, part, {.iterations = 0, .intrinsics = free, .measure_intrinsics = true})
            .intrinsics_information;
  }
  // Each stretch brought the prior with it.
  const IntrinsicVector prior = shared_intrinsics(context, map, free).prior_weight;
  for (int i = 0; i < intrinsic_count; ++i) {
    if ((free & bit(i)) != 0) information(i, i) -= (stretches - 1) * prior[i];
  }
  return information;
}

}  // namespace

void LocalAdjuster::adjust(Map& map, const std::vector<int>& keyframes, const AdjustOptions& options) {
  ++context_.stats.mapping.local_adjustments;
  Selection selection = select_problem(context_, map, keyframes, false);
  write_back(context_, map, selection, solve_selection(context_, map, selection, options), options.reweigh);
}

void LocalAdjuster::start(Map& map, const std::vector<int>& keyframes, const AdjustOptions& options) {
  ++context_.stats.mapping.local_adjustments;
  ++context_.stats.mapping.overlapped_adjustments;
  map_ = &map;
  reweighs_ = options.reweigh;
  selection_ = select_problem(context_, map, keyframes, false);
  worker_.start(
      std::packaged_task<void()>([this, how = complete_problem(context_, map, selection_.problem, options)] {
        stats_ = context_.solver.adjust(selection_.problem, how);
      }));
}

void LocalAdjuster::settle() {
  if (!is_busy()) return;
  worker_.wait();
  context_.stats.mapping.iterations += stats_.iterations;
  write_back(context_, *map_, selection_, stats_, reweighs_);
}

void adjust_landmarks(const Context& context, Map& map) {
  Selection selection = select_problem(context, map, last_keyframes(map, INT_MAX), true);
  for (solver::BundleFrame& frame : selection.problem.frames) frame.free = 0;
  const double noise = map.noise;
  write_back(context, map, selection,
             solve_selection(context, map, selection, {.min_loss_scale = map.inlier_distance()}), true);
  map.noise = std::max(map.noise, noise);
}

double overall_noise(const Context& context, const Map& map) {
  Selection selection = select_problem(context, map, last_keyframes(map, INT_MAX), true);
  for (solver::BundleFrame& frame : selection.problem.frames) frame.free = 0;
  const solver::BundleStats stats = solve_selection(context, map, selection, {.iterations = 0});
  return estimate_noise(context, map, selection.points, selection.problem.point_start, stats.errors);
}

Adjusted adjust_all(const Context& context, Map& map, const AdjustOptions& options) {
  const int count = static_cast<int>(map.keyframes.size());
  // A window may have rejected reobservations only because it could not move the rest of the map to suit
  // them.
  for (Landmark& point : map.landmarks) {
    if (point.is_reobservation() && options.min_loss_scale > 0) {
      point.is_outlier = false;
      point.weight = reobservation_weight(context, map);
    }
  }
  AdjustOptions whole = options;
  whole.measure_intrinsics =
      options.measure_intrinsics && count <= context.options.mapping.max_keyframes_to_measure;
  Selection selection = select_problem(context, map, last_keyframes(map, count), true);
  const solver::BundleStats stats = solve_selection(context, map, selection, whole);
  write_back(context, map, selection, stats, options.reweigh);
  map.keyframes_when_adjusted = count;
  ++context.stats.mapping.global_adjustments;
  Adjusted result{stats.final_cost, {}};
  if (whole.measure_intrinsics) {
    result.sigma = intrinsics_sigma(context, map, stats.intrinsics_information);
  } else if (options.measure_intrinsics) {
    result.sigma = intrinsics_sigma(context, map, information_by_stretches(context, map, options.intrinsics));
  }
  return result;
}

}  // namespace lktrack::slam
