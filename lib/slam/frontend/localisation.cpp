#include "slam/frontend/localisation.hpp"

#include "camera/rays.hpp"
#include "geometry/absolute_pose.hpp"
#include "geometry/two_view.hpp"
#include "math/statistics.hpp"
#include "slam/calibration/intrinsics_prior.hpp"

namespace lktrack::slam {

std::optional<Vec2d> pixel_in(const Map& map, const Landmark& point, const CameraState& state) {
  const Vec3d local = map.scaled_point(point, state.cam_from_world);
  if (!is_spherical(map.camera) && !is_in_front(local)) return {};
  return pixel_of_ray(with_focal(map.camera, state.focal), local);
}

double miss_distance(const Map& map, const LandmarkMatch& match, const CameraState& state) {
  const std::optional<Vec2d> pixel = pixel_in(map, *match.point, state);
  return pixel ? pixel_distance(map.camera, *pixel, match.keypoint->pixel(map.readout)) : HUGE_VAL;
}

std::vector<LandmarkMatch> match_by_track(const Context& context, const Map& map,
                                          const Keypoints& keypoints) {
  const FrontendOptions& options = context.options.frontend;
  std::vector<LandmarkMatch> matches;
  const std::size_t stride = keypoints.size() / options.max_matches_for_first_pose + 1;
  for (std::size_t pass = 0; pass < stride && matches.size() < options.max_matches_for_first_pose / 2;
       ++pass) {
    for (std::size_t i = pass; i < keypoints.size(); i += stride) {
      if (const Landmark* point = map.find_inlier(keypoints[i].track))
        matches.push_back({point, &keypoints[i]});
    }
  }
  return matches;
}

solver::PosePoint pose_point(const Map& map, const Landmark& point) {
  const Keyframe& anchor = map.keyframes[point.anchor];
  const SE3d world_from_anchor = inverse(anchor.cam_from_world);
  const float weight = map.bounded_weight(point);
  const double information = point.rho_information + std::pow(map.noise / anchor.typical_rho, 2);
  return {world_from_anchor.translation, rotate_unit(world_from_anchor.rotation, point.bearing),
          point.inverse_depth, static_cast<float>(std::sqrt(weight / information)), weight};
}

FreeMask pose_freedom(const Context& context, const Map& map) {
  return (map.translates ? free_pose : free_rotation) | (context.setup.zoom ? free_own_focal : 0);
}

Localised refine_pose(const Context& context, const Map& map, const std::vector<LandmarkMatch>& matches,
                      const CameraState& guess, double reach) {
  const FrontendOptions& options = context.options.frontend;
  solver::PoseProblem problem;
  problem.camera = map.camera;
  problem.points.reserve(options.max_matches_for_first_pose);
  problem.observations.reserve(options.max_matches_for_first_pose);
  for (const LandmarkMatch& match : evenly_sampled(matches, options.max_matches_for_first_pose)) {
    const Vec2d pixel = match.keypoint->pixel(map.readout);
    problem.observations.push_back({static_cast<int>(problem.points.size()), static_cast<float>(pixel[0]),
                                    static_cast<float>(pixel[1])});
    problem.points.push_back(pose_point(map, *match.point));
  }
  const int count = static_cast<int>(problem.points.size());
  problem.frames.push_back({guess.cam_from_world, guess.focal, pose_freedom(context, map), 0, count, {}});
  context.host_solver.refine_poses(problem, {.max_iterations = 12,
                                             .initial_loss_scale = reach,
                                             .loss_scale = map.inlier_distance() / 2,
                                             .inlier_distance = map.inlier_distance(),
                                             .tolerance = 0.03,
                                             .own_focal_weight = own_focal_weight(map)});
  const solver::PoseFrame& frame = problem.frames[0];
  return {{frame.cam_from_world, frame.focal}, frame.fit, count};
}

std::optional<Localised> search_pose(const Context& context, const Map& map,
                                     const std::vector<LandmarkMatch>& matches, const CameraState& near) {
  const FrontendOptions& options = context.options.frontend;
  const Camera camera = with_focal(map.camera, near.focal);
  std::vector<geometry::PointOnRay> with_depth;
  std::vector<geometry::RayPair> directions;
  for (const LandmarkMatch& match : evenly_sampled(matches, options.max_matches_for_first_pose)) {
    Vec3d ray;
    if (!ray_through(camera, match.keypoint->pixel(map.readout), ray)) continue;
    directions.push_back({map.scaled_point(*match.point, near.cam_from_world), ray});
    const double rho = match.point->inverse_depth;
    if (map.has_depth(*match.point) && rho > 0.02 * map.keyframes[match.point->anchor].typical_rho) {
      with_depth.push_back({map.position(*match.point), ray});
    }
  }
  if (std::ssize(directions) < options.min_pose_inliers) return {};
  const double reach = 2 * map.inlier_distance();
  const SE3d turned = SE3d{geometry::fit_rotation(directions).b_from_a, {}} * near.cam_from_world;
  Localised best = refine_pose(context, map, matches, {turned, near.focal}, 3 * reach);
  if (const auto pose = geometry::find_absolute_pose(with_depth, reach / near.focal)) {
    const Localised moved = refine_pose(context, map, matches, {*pose, near.focal}, reach);
    if (moved.fit.inliers >= best.fit.inliers) best = moved;
  }
  return best;
}

Localised localise_near(const Context& context, const Map& map, const std::vector<LandmarkMatch>& matches,
                        const CameraState& guess, const CameraState& last) {
  std::vector<double> misses;
  for (const LandmarkMatch& match : evenly_sampled(matches, 15))
    misses.push_back(miss_distance(map, match, guess));
  Localised found = refine_pose(context, map, matches, guess, std::min(median(misses), 0.05 * guess.focal));
  if (found.fit.inliers < context.options.frontend.search_below_share * found.tried) {
    ++context.stats.frontend.ransac_searches;
    const auto searched = search_pose(context, map, matches, last);
    if (searched && searched->fit.inliers > 1.1 * found.fit.inliers) found = *searched;
  }
  return found;
}

bool is_trustworthy(const Context& context, const Map& map, const solver::PoseFit& fit, int tried) {
  const FrontendOptions& options = context.options.frontend;
  return fit.inliers >= options.min_pose_inliers && fit.inliers >= options.min_inlier_share * tried &&
         fit.rotation_sigma * std::max(map.noise, fit.rmse) < options.max_rotation_sigma;
}

}  // namespace lktrack::slam
