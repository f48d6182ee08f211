#include "slam/inertial/gps_priors.hpp"

#include <algorithm>

#include "slam/finalize/motion_labels.hpp"
#include "slam/mapping/bundle_adjustment.hpp"
#include "world/georeference.hpp"
#include "world/path_fit.hpp"

namespace lktrack::slam {
namespace {

/// A good receiver's error in metres. A path that misses its fixes by less has no drift that they could show.
constexpr double gps_sigma = 1.5;
/// A track's errors are correlated, so a map is far less stiff than its adjustment believes. The priors make
/// up for that by claiming to be as many times more exact.
constexpr double prior_sigma = gps_sigma / 48;

world::TimedPath timed_path(const Context& context, const std::vector<FinalPose>& poses) {
  world::TimedPath path;
  for (const FinalPose& pose : poses)
    path.push_back({context.frames.time(pose.frame), pose.world_from_cam.translation});
  return path;
}

double miss_of(const world::PathFit& fit) {
  return std::hypot(fit.horizontal_rmse, fit.vertical_rmse);
}

double mean_rmse(const std::vector<FinalPose>& poses) {
  double sum = 0;
  for (const FinalPose& pose : poses) sum += pose.fit.rmse;
  return sum / static_cast<double>(poses.size());
}

/// The way from the path to its fixes at a time, in metres, by a line through those around it. Single fixes
/// would pull their noise into the map.
std::optional<Vec3d> drift_at(double time, const std::vector<world::FixPair>& pairs,
                              const world::PathFit& fit) {
  constexpr double least_seconds = 4, least_fixes = 8, loss_sigmas = 3;
  const double period = (pairs.back().time - pairs.front().time) / static_cast<double>(pairs.size() - 1);
  const double reach = std::max(least_seconds, least_fixes * period);
  const double loss_scale = loss_sigmas * miss_of(fit);
  Matrix<double, 2, 2> normal{0, 0, 0, 0.01};
  Matrix<double, 2, 3> right, line;
  for (auto pair = std::ranges::lower_bound(pairs, time - reach, {}, &world::FixPair::time);
       pair != pairs.end() && pair->time < time + reach; ++pair) {
    const Vec3d way = pair->fix - fit.local_from_path * pair->camera;
    const double weight =
        (1 - std::abs(pair->time - time) / reach) / (1 + std::pow(norm(way) / loss_scale, 4));
    const Vec2d powers{1, (pair->time - time) / reach};
    normal += weight * powers * transpose(powers);
    right += weight * powers * transpose(way);
  }
  if (normal(0, 0) < 2 || !solve_positive_definite(normal, right, line)) return {};
  return transpose(line.block<1, 3>(0, 0));
}

/// The priors are brought into the map's coordinates, so the map need not move.
void add_gps_priors(const Context& context, Map& map, const std::vector<world::FixPair>& pairs,
                    const world::PathFit& fit) {
  const Sim3d map_from_local = inverse(fit.local_from_path);
  const double weight = std::pow(prior_sigma * map_from_local.scale, -2);
  for (int k = 0; k < std::ssize(map.keyframes); ++k) {
    if (const std::optional<Vec3d> drift = drift_at(context.frames.time(map.keyframes[k].frame), pairs, fit))
      map.priors.push_back(
          scene::position_prior(k, map_from_local * (fit.local_from_path * map.centre(k) + *drift), weight));
  }
}

void remove_map_drift(const Context& context, FinishedMap& finished, const GpsLog& log,
                      const LogClock& clock) {
  constexpr double ways_to_bend = 10;
  const world::TimedPath fixes = world::local_fixes(log, log.fixes[log.fixes.size() / 2].position);
  const auto fit_of = [&](const std::vector<FinalPose>& poses) {
    return world::fit_path(world::pair_fixes(fixes, timed_path(context, poses), clock),
                           {finished.map.is_metric});
  };
  const std::optional<world::PathFit> before = fit_of(finished.poses);
  if (!before || before->scale_sigma > 2 * world::max_gps_scale_sigma || miss_of(*before) < gps_sigma) return;

  Map map = finished.map;
  add_gps_priors(context, map, world::pair_fixes(fixes, timed_path(context, finished.poses), clock), *before);
  adjust_all(context, map, {.iterations = 25, .tolerance = 1e-5, .reweigh = false});
  // A zoom that the revision found is a part of the map, though not of the job's setup.
  CameraSetup setup = context.setup;
  setup.zoom |=
      std::ranges::any_of(map.keyframes, [](const Keyframe& keyframe) { return keyframe.own_focal != 0; });
  std::vector<FinalPose> poses = pose_all_frames(context.with(setup), map);
  const std::optional<world::PathFit> after = fit_of(poses);
  if (!after) return;
  // Only a clear gain shows drift: less may be the receiver's own wandering, or its noise.
  const double gain =
      std::pow(miss_of(*before), 2) * (1 - ways_to_bend / before->inliers) - std::pow(miss_of(*after), 2);
  const bool is_better = poses.size() >= finished.poses.size() && gain > gps_sigma * gps_sigma &&
                         mean_rmse(poses) < context.options.finalize.error_growth * mean_rmse(finished.poses);
  context.log_at(finished.poses.front().frame,
                 "with GPS as priors, its map misses the fixes by {:.2f} m and not {:.2f}, at {:.3f} px and "
                 "not {:.3f}; that is {}",
                 miss_of(*after), miss_of(*before), mean_rmse(poses), mean_rmse(finished.poses),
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
