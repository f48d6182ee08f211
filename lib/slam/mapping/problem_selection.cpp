#include "slam/mapping/problem_selection.hpp"

#include <algorithm>

#include "slam/mapping/landmark_weights.hpp"

namespace lktrack::slam {
namespace {

/// Bytes, which inner loops read faster than the bits of a vector<bool>.
using Flags = std::vector<std::uint8_t>;

/// Whether cameras at different places on the rig see the landmark.
bool has_rig_baseline(const Map& map, const Landmark& point) {
  if (map.other_cameras.empty()) return false;
  const auto place = [&](const KeyframeObservation& seen) {
    return seen.camera == 0 ? Vec3d{} : centre_of(map.other_cameras[seen.camera - 1].cam_from_body);
  };
  const Vec3d first = place(point.observations.front());
  return std::any_of(point.observations.begin(), point.observations.end(),
                     [&](const KeyframeObservation& seen) { return norm(place(seen) - first) > 1e-9; });
}

/// Without a baseline, free depths would let a made-up translation soak up the noise, so they are held.
/// A vague depth leans towards the typical one. A measured depth is only damped.
solver::BundlePoint bundle_point(const Map& map, const Landmark& point) {
  const Keyframe& first = map.keyframes[point.anchor];
  const bool has_baseline = std::any_of(point.observations.rbegin(), point.observations.rend(),
                                        [&](const auto& seen) {
                                          return map.keyframes[seen.frame].nodal_group != first.nodal_group;
                                        }) ||
                            has_rig_baseline(map, point);
  const double sigma = (has_baseline ? 2 : 1e-3) * std::max(first.typical_rho, std::abs(point.inverse_depth));
  const double mean = has_baseline && !map.has_depth(point) ? first.typical_rho : point.inverse_depth;
  const float weight = solver_weight(map, point);
  return {
      point.bearing, point.inverse_depth,      point.anchor,
      weight,        static_cast<float>(mean), static_cast<float>(weight * std::pow(map.noise / sigma, 2))};
}

/// Appends the point's observations in free keyframes, and a few others from its anchor on.
void append_observations(const Context& context, const Landmark& point, const Flags& is_free,
                         std::vector<KeyframeObservation>& chosen) {
  std::size_t fixed = 0;
  for (const KeyframeObservation& seen : point.observations) fixed += 1 - is_free[seen.frame];
  const std::size_t gap = fixed / context.options.mapping.fixed_observations_per_landmark;
  if (gap == 0) {
    chosen.insert(chosen.end(), point.observations.begin(), point.observations.end());
    return;
  }
  std::size_t to_pass = 0;
  for (const KeyframeObservation& seen : point.observations) {
    const bool is_fixed = is_free[seen.frame] == 0;
    if (!is_fixed || to_pass == 0) chosen.push_back(seen);
    if (is_fixed) to_pass = to_pass == 0 ? gap : to_pass - 1;
  }
}

/// The priors that touch a free keyframe, weighed in pixels like the observations.
std::vector<scene::PosePrior> select_priors(const Map& map, const Flags& is_free) {
  std::vector<scene::PosePrior> chosen;
  for (const scene::PosePrior& prior : map.priors) {
    if (is_free[prior.frame] == 0 && (!prior.is_relative() || is_free[prior.reference] == 0)) continue;
    chosen.push_back(prior);
    chosen.back().information *= map.noise * map.noise;
    chosen.back().loss_scale *= map.noise;
  }
  return chosen;
}

/// What the first frame must hold for the map not to float. A pinned centre fixes its position already.
/// Priors in the world must be free to turn it, and to move it if they measure positions.
FreeMask gauge_of(const std::vector<scene::PosePrior>& priors, bool has_pinned) {
  FreeMask gauge = has_pinned ? free_rotation : free_pose;
  for (const scene::PosePrior& prior : priors) {
    if (!prior.is_relative()) gauge &= ~(prior.measures_position() ? free_pose : free_rotation);
  }
  return gauge;
}

/// Numbers the keyframes that the observations and priors use, and fixes the gauge if none of them is fixed.
void add_frames(const Context& context, const Map& map, const Flags& is_free, Selection& selection) {
  solver::BundleProblem& problem = selection.problem;
  std::vector<int> frame_of(map.keyframes.size(), -1);
  for (const KeyframeObservation& seen : problem.observations) frame_of[seen.frame] = 0;
  for (const scene::PosePrior& prior : problem.priors) {
    frame_of[prior.frame] = 0;
    if (prior.is_relative()) frame_of[prior.reference] = 0;
  }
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
  if (!has_fixed && !problem.frames.empty()) problem.frames[0].free &= ~gauge_of(problem.priors, has_pinned);
  for (KeyframeObservation& seen : problem.observations) seen.frame = frame_of[seen.frame];
  for (solver::BundlePoint& point : problem.points) point.anchor = frame_of[point.anchor];
  for (scene::PosePrior& prior : problem.priors) {
    prior.frame = frame_of[prior.frame];
    if (prior.is_relative()) prior.reference = frame_of[prior.reference];
  }
}

}  // namespace

FreeMask freedom_of(const Context& context, const Map& map, const Keyframe& keyframe) {
  return free_rotation | (map.translates && !keyframe.is_pinned ? free_translation : 0) |
         (context.setup.zoom ? free_own_focal : 0);
}

Selection select_problem(const Context& context, const Map& map, const std::vector<int>& keyframes,
                         bool with_outliers, bool with_reobservations) {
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
  selection.problem.observations.reserve(listed + context.options.mapping.fixed_observations_per_landmark *
                                                      seen.size());
  for (std::size_t i = 0; i < seen.size(); ++i) {
    // Each point's observations lie somewhere else, and waiting for them would take longer than the work.
    constexpr std::size_t lead = 8;
    if (i + 2 * lead < seen.size()) {
      __builtin_prefetch(&map.landmarks[seen[i + 2 * lead]].observations);
      __builtin_prefetch(&map.landmarks[seen[i + 2 * lead]].anchor);
      const std::vector<KeyframeObservation>& soon = map.landmarks[seen[i + lead]].observations;
      for (const std::size_t k : {std::size_t{0}, soon.size() / 2, soon.size() - 1})
        __builtin_prefetch(&soon[k]);
    }
    const int index = seen[i];
    const Landmark& point = map.landmarks[index];
    // An outlier is tried again while it is young, and in each global adjustment.
    if (point.observations.size() < 2 || (!with_reobservations && point.is_reobservation()) ||
        (point.is_outlier && !with_outliers && point.observations.size() > 4))
      continue;
    append_observations(context, point, is_free, selection.problem.observations);
    selection.problem.close_point(bundle_point(map, point));
    selection.points.push_back(index);
  }
  selection.problem.other_cameras = map.other_cameras;
  selection.problem.priors = select_priors(map, is_free);
  add_frames(context, map, is_free, selection);
  return selection;
}

void copy_to_map(const Selection& selection, const solver::BundleStats& stats, Map& map) {
  const solver::BundleProblem& problem = selection.problem;
  map.camera = problem.intrinsics.camera;
  map.readout = problem.intrinsics.readout;
  for (std::size_t i = 0; i < selection.keyframes.size(); ++i) {
    map.keyframes[selection.keyframes[i]].cam_from_world = problem.frames[i].cam_from_world;
    map.keyframes[selection.keyframes[i]].own_focal = problem.frames[i].lens[focal_length];
  }
  for (std::size_t i = 0; i < selection.points.size(); ++i) {
    Landmark& point = map.landmarks[selection.points[i]];
    point.bearing = problem.points[i].bearing;
    point.inverse_depth = problem.points[i].inverse_depth;
    point.rho_information = stats.rho_information[i];
  }
}

}  // namespace lktrack::slam
