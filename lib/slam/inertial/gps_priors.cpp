#include "slam/inertial/gps_priors.hpp"

#include <algorithm>

#include "slam/finalize/motion_labels.hpp"
#include "slam/mapping/bundle_adjustment.hpp"
#include "world/georeference.hpp"
#include "world/path_fit.hpp"

namespace lktrack::slam {
namespace {

/// A good receiver's error in metres. A path that misses its fixes by less has no drift that they could show.
constexpr double gps_sigma = 1;

world::TimedPath timed_path(const Context& context, const std::vector<FinalPose>& poses) {
  world::TimedPath path;
  for (const FinalPose& pose : poses)
    path.push_back({context.frames.time(pose.frame), pose.world_from_cam.translation});
  return path;
}

double mean_rmse(const std::vector<FinalPose>& poses) {
  double sum = 0;
  for (const FinalPose& pose : poses) sum += pose.fit.rmse;
  return sum / static_cast<double>(poses.size());
}

/// The fixes are brought into the map's coordinates, so the map need not move.
void add_gps_priors(const Context& context, Map& map, const world::TimedPath& fixes, double shift,
                    const world::PathFit& fit) {
  constexpr double longest_outage = 2.1, loss_sigmas = 3;
  const Sim3d map_from_local = inverse(fit.local_from_path);
  for (int k = 0; k < std::ssize(map.keyframes); ++k) {
    const auto fix =
        world::position_at(fixes, context.frames.time(map.keyframes[k].frame) + shift, longest_outage);
    if (!fix) continue;
    map.priors.push_back(
        scene::position_prior(k, map_from_local * *fix, std::pow(gps_sigma * map_from_local.scale, -2)));
    map.priors.back().loss_scale =
        loss_sigmas * std::hypot(fit.horizontal_rmse, fit.vertical_rmse) / gps_sigma;
  }
}

void remove_map_drift(const Context& context, FinishedMap& finished, const GpsLog& log,
                      const LogClock& clock) {
  // Only a clear gain shows drift: less may be the receiver's own wandering.
  constexpr double least_gain = 0.7, most_error_growth = 1.02;
  const world::TimedPath fixes = world::local_fixes(log, log.fixes[log.fixes.size() / 2].position);
  const auto fit_of = [&](const std::vector<FinalPose>& poses) {
    return world::fit_path(world::pair_fixes(fixes, timed_path(context, poses), clock),
                           {finished.map.is_metric});
  };
  const auto miss = [](const world::PathFit& fit) {
    return std::hypot(fit.horizontal_rmse, fit.vertical_rmse);
  };
  const std::optional<world::PathFit> before = fit_of(finished.poses);
  if (!before || before->scale_sigma > 2 * world::max_gps_scale_sigma || miss(*before) < gps_sigma) return;

  Map map = finished.map;
  add_gps_priors(context, map, fixes, clock.shift(), *before);
  adjust_all(context, map, {.iterations = 25, .tolerance = 1e-5, .reweigh = false});
  // A zoom that the revision found is a part of the map, though not of the job's setup.
  CameraSetup setup = context.setup;
  setup.zoom |=
      std::ranges::any_of(map.keyframes, [](const Keyframe& keyframe) { return keyframe.own_focal != 0; });
  std::vector<FinalPose> poses = pose_all_frames(context.with(setup), map);
  const std::optional<world::PathFit> after = fit_of(poses);
  if (!after) return;
  const bool is_better = poses.size() >= finished.poses.size() && miss(*after) < least_gain * miss(*before) &&
                         mean_rmse(poses) < most_error_growth * mean_rmse(finished.poses);
  context.log_at(finished.poses.front().frame,
                 "with GPS as priors, its map misses the fixes by {:.2f} m and not {:.2f}, at {:.3f} px and "
                 "not {:.3f}; that is {}",
                 miss(*after), miss(*before), mean_rmse(poses), mean_rmse(finished.poses),
                 is_better ? "kept" : "undone");
  if (!is_better) return;
  label_motion(context, map, poses);
  finished.map = std::move(map);
  finished.poses = std::move(poses);
}

}  // namespace

void remove_drift(const Context& context, std::vector<Reconstruction>& shots, const GpsLog& log) {
  std::vector<FinishedMap*> maps;
  for (Reconstruction& shot : shots) {
    for (FinishedMap& finished : shot.maps) {
      if (finished.map.translates) maps.push_back(&finished);
    }
  }
  if (maps.empty()) return;
  const FinishedMap* largest =
      std::ranges::max(maps, {}, [](const FinishedMap* each) { return each->poses.size(); });
  const std::optional<LogClock> clock =
      world::find_gps_clock(log, timed_path(context, largest->poses), context.frames.time(0),
                            context.frames.time(context.frames.size() - 1));
  if (!clock) return;
  for (FinishedMap* finished : maps) remove_map_drift(context, *finished, log, *clock);
}

}  // namespace lktrack::slam
