#include "slam/initialization/model_selection.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "camera/rays.hpp"
#include "geometry/triangulation.hpp"
#include "math/statistics.hpp"
#include "slam/calibration/intrinsics_prior.hpp"
#include "slam/calibration/self_calibration.hpp"
#include "slam/frontend/localisation.hpp"
#include "slam/frontend/parallax.hpp"
#include "slam/mapping/keyframe_insertion.hpp"

namespace lktrack::slam {
namespace {

/// Some frames from the first to the last, with only a sample of the tracks that both ends see.
struct Trial {
  std::vector<int> frames;
  std::vector<Keypoints> keypoints;
};

/// Takes from all parts of the image in turn, so that a small, richly textured object does not outvote the
/// scene.
Keypoints spread_sample(const Context& context, const Camera& camera, const Keypoints& keypoints,
                        std::size_t count) {
  const double cell = std::sqrt(4.0 * camera.width * camera.height / static_cast<double>(count));
  std::map<std::pair<double, double>, int> taken;
  std::vector<std::pair<int, std::size_t>> turns;
  turns.reserve(keypoints.size());
  for (std::size_t i = 0; i < keypoints.size(); ++i) {
    turns.emplace_back(taken[{std::floor(keypoints[i].x / cell), std::floor(keypoints[i].y / cell)}]++, i);
  }
  std::sort(turns.begin(), turns.end());
  turns.resize(std::min(count, turns.size()));
  std::erase_if(turns, [&](const auto& turn) {
    return turn.first >= context.options.initialization.max_tracks_per_cell;
  });
  std::sort(turns.begin(), turns.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  Keypoints sample;
  for (const auto& [turn, index] : turns) sample.push_back(keypoints[index]);
  return sample;
}

Trial sample_trial(const Context& context, const Camera& camera, int first, int last) {
  const InitializationOptions& options = context.options.initialization;

  Trial trial;
  trial.frames.resize(last - first + 1);
  std::iota(trial.frames.begin(), trial.frames.end(), first);
  trial.frames = evenly_sampled(trial.frames, options.trial_frames);
  Keypoints shared;
  const auto keep_in = [](Keypoints& kept) {
    return [&kept](const Keypoint&, const Keypoint& seen) { kept.push_back(seen); };
  };
  const Keypoints in_first = context.keypoints(first);
  scene::for_each_shared_track(in_first, context.keypoints(last), keep_in(shared));
  shared = spread_sample(context, camera, shared, options.trial_tracks);
  for (const int frame : trial.frames) {
    scene::for_each_shared_track(shared, context.keypoints(frame), keep_in(trial.keypoints.emplace_back()));
  }
  return trial;
}

struct MotionHypothesis {
  Map map;
  std::vector<double> errors;  ///< Each track's RMS reprojection distance.

  /// A robust total that compares hypotheses of the same tracks.
  double cost(double scale) const {
    return std::accumulate(errors.begin(), errors.end(), 0.0, [&](double sum, double error) {
      return sum + std::log1p(std::pow(error / scale, 2));
    });
  }
};

/// A point behind the cameras is measured as if it were at infinity, the nearest place where it could be.
std::vector<double> track_errors(const Map& map) {
  std::vector<double> errors;
  for (Landmark point : map.landmarks) {
    point.inverse_depth = std::max(point.inverse_depth, 0.0);
    double squares = 0;
    for (const KeyframeObservation& seen : point.observations) {
      const CameraState state = map.camera_state(seen.frame);
      const Vec3d local = map.scaled_point(point, state.cam_from_world);
      const Vec2d pixel{seen.x - map.readout * seen.slip_x, seen.y - map.readout * seen.slip_y};
      const Camera camera = with_focal(map.camera, state.focal);
      squares += depth_along_ray(camera, local) > 0
                     ? squared_pixel_distance(camera, pixel_of_ray(camera, local), pixel)
                     : 1e4;
    }
    errors.push_back(std::sqrt(squares / static_cast<double>(point.observations.size())));
  }
  return errors;
}

/// Poses the frames between from the two ends, and adjusts all under a narrowing loss.
MotionHypothesis fit_hypothesis(const Context& context, Map map, const Trial& trial,
                                const SE3d& last_from_first) {
  const double focal = map.camera.fx, unit = map.pixel_unit();
  insert_keyframe(context, map, trial.frames.front(), {{}, focal}, -1, trial.keypoints.front());
  insert_keyframe(context, map, trial.frames.back(), {last_from_first, focal}, 0, trial.keypoints.back());
  for (Landmark& point : map.landmarks) point.rho_information = map.translates ? 1e4F : 0;
  update_typical_rho(map, 0);
  CameraState state = map.camera_state(0);
  for (std::size_t i = 1; i + 1 < trial.frames.size(); ++i) {
    state =
        refine_pose(context, map, match_by_track(context, map, trial.keypoints[i]), state, 0.1 * focal).state;
    insert_keyframe(context, map, trial.frames[i], state, 0, trial.keypoints[i]);
  }
  const FreeMask free = trial.frames.size() > 2 ? intrinsics_while_mapping(context, map) : 0;
  adjust_all(context, map,
             {.iterations = 10, .tolerance = 3e-3, .min_loss_scale = 2 * unit, .intrinsics = free});
  adjust_all(context, map, {.iterations = 10, .tolerance = 3e-3, .intrinsics = free});
  MotionHypothesis result{std::move(map), {}};
  result.errors = track_errors(result.map);
  return result;
}

std::vector<MotionHypothesis> fit_translating_hypotheses(const Context& context, const Map& blank,
                                                         const Trial& trial,
                                                         const std::vector<geometry::RayPair>& pairs,
                                                         double parallax) {
  const InitializationOptions& options = context.options.initialization;
  // An unknown lens bends the rays by more than noise does.
  const double floor = (context.setup.fixed() == KnownIntrinsics::all ? 1 : 2) * blank.pixel_unit();
  std::vector<SE3d> motions =
      geometry::relative_pose_candidates(pairs, std::min(floor, parallax / 2) / blank.camera.fx);
  if (motions.size() > options.max_trial_motions) motions.resize(options.max_trial_motions);
  std::vector<MotionHypothesis> hypotheses;
  for (SE3d motion : motions) {
    std::vector<double> rhos;
    rhos.reserve(pairs.size());
    for (const geometry::RayPair& pair : pairs)
      rhos.push_back(std::abs(geometry::triangulate(motion, pair.a, pair.b).rho));
    motion.translation *= std::max(median(rhos), 1e-4);  // The map's unit is a typical depth.
    hypotheses.push_back(fit_hypothesis(context, blank, trial, motion));
  }
  return hypotheses;
}

bool is_same_motion(const Context& context, const Map& a, const Map& b) {
  return angle_between(a.centre(1), b.centre(1)) < context.options.initialization.rival_direction;
}

/// The trial's two ends, with all their tracks. The mapper poses the frames between.
Map seed_map(const Context& context, const Map& blank, const Map& trial) {
  Map map = blank;
  map.camera = trial.camera;
  map.readout = trial.readout;
  map.noise = trial.noise;
  for (const int k : {0, 1}) {
    const int frame = trial.keyframes[k].frame;
    insert_keyframe(context, map, frame, trial.camera_state(k), k - 1, context.keypoints(frame));
    map.keyframes[k].typical_rho = trial.keyframes[k].typical_rho;
  }
  // The trial saw more frames and knows best which tracks are sound. The cameras stay as it left them.
  adjust_landmarks(context, map);
  for (const Landmark& tried : trial.landmarks) {
    const int point = map.landmark_of_track[tried.track];
    if (point != TrackIndex::none && tried.is_outlier) map.landmarks[point].is_outlier = true;
  }
  map.keyframes_when_adjusted = 3;
  return map;
}

}  // namespace

ModelSelection select_model(const Context& context, const Map& blank, int first, int last,
                            bool is_last_resort) {
  const InitializationOptions& options = context.options.initialization;
  const Trial trial = sample_trial(context, blank.camera, first, last);
  const auto rays_with = [&](const Map& map) {
    return shared_rays(map, trial.keypoints.front(), map.camera.fx, trial.keypoints.back(), map.camera.fx,
                       options.trial_tracks);
  };
  const std::vector<geometry::RayPair> pairs = rays_with(blank);
  if (pairs.size() < 8) return {};
  ++context.stats.initialization.pairs_tried;
  const std::int64_t partner = context.frames.number(first);
  const geometry::RotationFit rotation = geometry::fit_rotation(pairs);
  Map tripod = blank;
  tripod.translates = false;
  const MotionHypothesis turning = fit_hypothesis(context, tripod, trial, {rotation.b_from_a, {}});

  const double unexplained = quantile(turning.errors, options.error_quantile);

  std::vector<MotionHypothesis> moving;
  if (unexplained > options.rotation_suffices) {
    moving =
        fit_translating_hypotheses(context, blank, trial, pairs, blank.camera.fx * median(rotation.angles));
  }
  context.stats.initialization.motions_tried += static_cast<int>(moving.size());
  double scale = HUGE_VAL;
  for (const MotionHypothesis& hypothesis : moving)
    scale = std::min(scale, quantile(hypothesis.errors, options.error_quantile));
  if (moving.empty() || unexplained < options.parallax_over_noise * scale) {
    context.log_at(last, "no start with frame {}: rotation alone fits {} tracks to {:.2f} px", partner,
                   pairs.size(), unexplained);
    tripod = blank;
    tripod.camera = turning.map.camera;
    tripod.readout = turning.map.readout;
    return {{}, unexplained < blank.pixel_unit() ? std::optional(tripod) : std::nullopt};
  }

  scale = 2 * std::max(scale, 0.03);
  std::stable_sort(moving.begin(), moving.end(), [&](const MotionHypothesis& a, const MotionHypothesis& b) {
    return a.cost(scale) < b.cost(scale);
  });
  const MotionHypothesis& best = moving.front();
  const bool has_rival = std::any_of(moving.begin() + 1, moving.end(), [&](const MotionHypothesis& other) {
    return !is_same_motion(context, best.map, other.map) &&
           other.cost(scale) < options.rival_cost_ratio * best.cost(scale);
  });
  if (median(best.errors) > options.max_median_error * blank.pixel_unit() || (has_rival && !is_last_resort)) {
    context.log_at(last, "no start with frame {}: the best motion fits to {:.2f} px{}", partner,
                   median(best.errors), has_rival ? ", and another fits as well" : "");
    return {};
  }
  context.log_at(last,
                 "start with frame {}: the best of {} motions fits {} tracks to {:.2f} px, and rotation "
                 "alone to {:.2f} px",
                 partner, moving.size(), pairs.size(), quantile(best.errors, options.error_quantile),
                 unexplained);
  return {seed_map(context, blank, best.map), {}};
}

}  // namespace lktrack::slam
