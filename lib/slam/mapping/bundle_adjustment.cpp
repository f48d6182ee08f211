#include "slam/mapping/bundle_adjustment.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

#include "math/statistics.hpp"
#include "slam/calibration/intrinsics_prior.hpp"
#include "slam/mapping/landmark_weights.hpp"

namespace lktrack::slam {
namespace {

constexpr std::size_t fixed_observations_per_point = 3;
/// The dense factor that measures intrinsics is affordable up to this many keyframes.
constexpr int max_keyframes_to_measure = 300;

/// Bytes, which inner loops read faster than the bits of a vector<bool>.
using Flags = std::vector<std::uint8_t>;

/// Part of a map as a bundle problem.
struct Selection {
  solver::BundleProblem problem;
  std::vector<int> keyframes;  ///< Of each frame of the problem, rising.
  std::vector<int> points;
};

/// Without a baseline, free depths would let a made-up translation soak up the noise, so they are held.
/// A vague depth leans towards the typical one. A measured depth is only damped.
solver::BundlePoint bundle_point(const Map& map, const Landmark& point) {
  const Keyframe& first = map.keyframes[point.anchor];
  const bool has_baseline = std::any_of(
      point.observations.rbegin(), point.observations.rend(),
      [&](const auto& seen) { return map.keyframes[seen.frame].nodal_group != first.nodal_group; });
  const double sigma = (has_baseline ? 2 : 1e-3) * std::max(first.typical_rho, std::abs(point.uv_rho[2]));
  const double mean = has_baseline && !map.has_depth(point) ? first.typical_rho : point.uv_rho[2];
  const float weight = solver_weight(map, point);
  return {point.uv_rho, point.anchor, weight, static_cast<float>(mean),
          static_cast<float>(weight * std::pow(map.noise / sigma, 2))};
}

/// Appends the point's observations in free keyframes, and a few others from its anchor on.
void append_observations(const Landmark& point, const Flags& is_free,
                         std::vector<solver::BundleObservation>& chosen) {
  std::size_t fixed = 0;
  for (const solver::BundleObservation& seen : point.observations) fixed += 1 - is_free[seen.frame];
  const std::size_t gap = fixed / fixed_observations_per_point;
  if (gap == 0) {
    chosen.insert(chosen.end(), point.observations.begin(), point.observations.end());
    return;
  }
  std::size_t to_pass = 0;
  for (const solver::BundleObservation& seen : point.observations) {
    const bool is_fixed = is_free[seen.frame] == 0;
    if (!is_fixed || to_pass == 0) chosen.push_back(seen);
    if (is_fixed) to_pass = to_pass == 0 ? gap : to_pass - 1;
  }
}

FreeMask freedom_of(const Context& context, const Map& map, const Keyframe& keyframe) {
  return free_rotation | (map.translates && !keyframe.is_pinned ? free_translation : 0) |
         (context.options.zoom ? free_own_focal : 0);
}

/// Numbers the keyframes that the observations use, and fixes the gauge if none of them is fixed.
void add_frames(const Context& context, const Map& map, const Flags& is_free, Selection& selection) {
  solver::BundleProblem& problem = selection.problem;
  std::vector<int> frame_of(map.keyframes.size(), -1);
  for (const solver::BundleObservation& seen : problem.observations) frame_of[seen.frame] = 0;
  bool has_fixed = false, has_pinned = false;
  for (int k = 0; k < std::ssize(map.keyframes); ++k) {
    if (frame_of[k] < 0) continue;
    const Keyframe& keyframe = map.keyframes[k];
    frame_of[k] = static_cast<int>(problem.frames.size());
    selection.keyframes.push_back(k);
    problem.frames.push_back({keyframe.cam_from_world,
                              {keyframe.own_focal, 0, 0},
                              is_free[k] != 0 ? freedom_of(context, map, keyframe) : 0});
    has_fixed = has_fixed || is_free[k] == 0;
    has_pinned = has_pinned || keyframe.is_pinned;
  }
  // A pinned centre fixes the map's position already.
  if (!has_fixed && !problem.frames.empty())
    problem.frames[0].free &= ~(has_pinned ? free_rotation : free_pose);
  for (solver::BundleObservation& seen : problem.observations) seen.frame = frame_of[seen.frame];
  for (solver::BundlePoint& point : problem.points) point.anchor = frame_of[point.anchor];
}

Selection select_problem(const Context& context, const Map& map, const std::vector<int>& keyframes,
                         bool with_outliers) {
  Flags is_free(map.keyframes.size());
  std::size_t listed = 0;
  for (const int k : keyframes) {
    is_free[k] = 1;
    listed += map.keyframes[k].landmarks.size();
  }
  const std::vector<int> seen = map.landmarks_seen_by(keyframes);
  Selection selection;
  selection.points.reserve(seen.size());
  selection.problem.points.reserve(seen.size());
  selection.problem.point_start.reserve(seen.size() + 1);
  selection.problem.observations.reserve(listed + fixed_observations_per_point * seen.size());
  for (std::size_t i = 0; i < seen.size(); ++i) {
    // Each point's observations lie somewhere else, and waiting for them would take longer than the work.
    constexpr std::size_t lead = 8;
    if (i + 2 * lead < seen.size()) {
      __builtin_prefetch(&map.landmarks[seen[i + 2 * lead]].observations);
      __builtin_prefetch(&map.landmarks[seen[i + 2 * lead]].anchor);
      const std::vector<solver::BundleObservation>& soon = map.landmarks[seen[i + lead]].observations;
      for (const std::size_t k : {std::size_t{0}, soon.size() / 2, soon.size() - 1})
        __builtin_prefetch(&soon[k]);
    }
    const int index = seen[i];
    const Landmark& point = map.landmarks[index];
    // An outlier is tried again while it is young, and in each global adjustment.
    if (point.observations.size() < 2 ||
        (point.is_outlier && !with_outliers && point.observations.size() > 4))
      continue;
    append_observations(point, is_free, selection.problem.observations);
    selection.problem.close_point(bundle_point(map, point));
    selection.points.push_back(index);
  }
  add_frames(context, map, is_free, selection);
  return selection;
}

solver::BundleStats solve_selection(const Context& context, const Map& map, Selection& selection,
                                    const AdjustOptions& options) {
  solver::BundleProblem& problem = selection.problem;
  problem.intrinsics = shared_intrinsics(context, map, options.intrinsics);
  problem.own_focal_weight = own_focal_weight(map);
  return context.solver.adjust(
      problem, {.max_iterations = options.iterations,
                .loss_scale = std::max(map.loss_scale(), options.min_loss_scale),
                .tolerance = options.tolerance,
                .initial_damping = 1e-6,
                .intrinsics_information = options.measure_intrinsics && options.intrinsics != 0});
}

void write_back(Map& map, const Selection& selection, const solver::BundleStats& stats, bool reweigh) {
  const solver::BundleProblem& problem = selection.problem;
  map.camera = problem.intrinsics.camera;
  map.readout = problem.intrinsics.readout;
  for (std::size_t i = 0; i < selection.keyframes.size(); ++i) {
    map.keyframes[selection.keyframes[i]].cam_from_world = problem.frames[i].cam_from_world;
    map.keyframes[selection.keyframes[i]].own_focal = problem.frames[i].lens[focal_length];
  }
  for (std::size_t i = 0; i < selection.points.size(); ++i) {
    Landmark& point = map.landmarks[selection.points[i]];
    point.uv_rho = problem.points[i].uv_rho;
    point.rho_information = stats.rho_information[i];
  }
  if (reweigh) reweigh_landmarks(map, selection.points, problem.point_start, stats.errors);
  for (std::size_t i = 0; i < selection.keyframes.size(); ++i) {
    if ((problem.frames[i].free & free_translation) != 0 || i == 0)
      map.update_typical_rho(selection.keyframes[i]);
  }
}

std::vector<int> last_keyframes(const Map& map, int count) {
  std::vector<int> keyframes(std::min<std::size_t>(count, map.keyframes.size()));
  std::iota(keyframes.begin(), keyframes.end(), static_cast<int>(map.keyframes.size() - keyframes.size()));
  return keyframes;
}

/// For a map too large to factor. Its stretches are all but independent, so their information adds up.
Matrix<double, 6, 6> information_by_stretches(const Context& context, const Map& map, FreeMask free) {
  const int count = static_cast<int>(map.keyframes.size());
  Matrix<double, 6, 6> information;
  const int stretches = count / max_keyframes_to_measure + 1;
  for (int stretch = 0; stretch < stretches; ++stretch) {
    std::vector<int> keyframes(count / stretches);
    std::iota(keyframes.begin(), keyframes.end(), stretch * (count / stretches));
    Selection part = select_problem(context, map, keyframes, false);
    for (solver::BundleFrame& frame : part.problem.frames) frame.free = freedom_of(context, map, {});
    information +=
        solve_selection(context, map, part, {.iterations = 0, .intrinsics = free, .measure_intrinsics = true})
            .intrinsics_information;
  }
  // Each stretch brought the prior with it.
  const Vec6d prior = shared_intrinsics(context, map, free).prior_weight;
  for (int i = 0; i < intrinsic_count; ++i) {
    if ((free & bit(i)) != 0) information(i, i) -= (stretches - 1) * prior[i];
  }
  return information;
}

}  // namespace

void adjust_local_map(const Context& context, Map& map, const std::vector<int>& keyframes,
                      const AdjustOptions& options) {
  Selection selection = select_problem(context, map, keyframes, false);
  write_back(map, selection, solve_selection(context, map, selection, options), options.reweigh);
}

void adjust_landmarks(const Context& context, Map& map) {
  Selection selection = select_problem(context, map, last_keyframes(map, INT_MAX), true);
  for (solver::BundleFrame& frame : selection.problem.frames) frame.free = 0;
  const double noise = map.noise;
  write_back(map, selection,
             solve_selection(context, map, selection, {.min_loss_scale = map.inlier_distance()}), true);
  map.noise = std::max(map.noise, noise);
}

double overall_noise(const Context& context, const Map& map) {
  Selection selection = select_problem(context, map, last_keyframes(map, INT_MAX), true);
  for (solver::BundleFrame& frame : selection.problem.frames) frame.free = 0;
  const solver::BundleStats stats = solve_selection(context, map, selection, {.iterations = 0});
  return estimate_noise(map, selection.points, selection.problem.point_start, stats.errors);
}

Adjusted adjust_all(const Context& context, Map& map, const AdjustOptions& options) {
  const int count = static_cast<int>(map.keyframes.size());
  // A window may have rejected reobservations only because it could not move the rest of the map to suit
  // them.
  for (Landmark& point : map.landmarks) {
    if (point.is_reobservation() && options.min_loss_scale > 0) {
      point.is_outlier = false;
      point.weight = reobservation_weight(map);
    }
  }
  AdjustOptions whole = options;
  whole.measure_intrinsics = options.measure_intrinsics && count <= max_keyframes_to_measure;
  Selection selection = select_problem(context, map, last_keyframes(map, count), true);
  const solver::BundleStats stats = solve_selection(context, map, selection, whole);
  write_back(map, selection, stats, options.reweigh);
  map.keyframes_when_adjusted = count;
  Adjusted result{stats.final_cost, {}};
  if (whole.measure_intrinsics) {
    result.sigma = intrinsics_sigma(map, stats.intrinsics_information);
  } else if (options.measure_intrinsics) {
    result.sigma = intrinsics_sigma(map, information_by_stretches(context, map, options.intrinsics));
  }
  return result;
}

}  // namespace lktrack::slam
