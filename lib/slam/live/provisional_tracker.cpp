#include "slam/live/provisional_tracker.hpp"

#include <algorithm>
#include <utility>

namespace lktrack::slam {

ProvisionalTracker::ProvisionalTracker(const CameraSetup& setup, const LiveOptions& options)
    : setup_(setup), live_(options), solver_(solver::make_solver(solver::SolverKind::cpu)) {
  options_.frontend.max_matches_for_first_pose = live_.most_matches;
}

/// In the order of the observations. Only the frame before can show their velocities.
Keypoints ProvisionalTracker::keypoints_of(const FrameTracks& frame) const {
  Keypoints keypoints;
  for (const Observation& seen : frame.observations) keypoints.push_back({0, seen.x, seen.y});
  const double seconds = frame.time - previous_.time;
  if (seconds <= 1e-6) return keypoints;
  for_each_continued(
      previous_.observations, frame.observations, [&](const Observation& before, const Observation& now) {
        Keypoint& keypoint = keypoints[&now - frame.observations.data()];
        const auto factor = static_cast<float>(scene::readout_share(setup_, keypoint) / seconds);
        keypoint.slip_x = factor * (now.x - before.x);
        keypoint.slip_y = factor * (now.y - before.y);
      });
  return keypoints;
}

/// The orientations give the rotation, which the centres of a straight path would not.
std::optional<Sim3d> ProvisionalTracker::align_with_history(const MapSnapshot& snapshot) const {
  const Map& map = snapshot.map;
  std::vector<std::pair<Vec3d, Vec3d>> centres;
  Quaterniond turn{0, 0, 0, 0};
  Vec3d in_map, in_world;
  for (int keyframe = 0; keyframe < std::ssize(map.keyframes); ++keyframe) {
    const std::int64_t number = snapshot.frame_numbers[keyframe];
    const auto given = std::ranges::lower_bound(history_, number, {}, &FramePose::frame);
    if (given == history_.end() || given->frame != number) continue;
    const Quaterniond one =
        given->world_from_camera.rotation * map.keyframes[keyframe].cam_from_world.rotation;
    turn = turn + (dot(turn, one) < 0 ? -one : one);
    centres.emplace_back(map.centre(keyframe), given->world_from_camera.translation);
    in_map += centres.back().first;
    in_world += centres.back().second;
  }
  if (centres.size() < (map.is_metric ? 1 : live_.keyframes_to_align)) return {};
  const auto count = static_cast<double>(centres.size());
  in_map = in_map / count;
  in_world = in_world / count;
  double map_squares = 0, world_squares = 0;
  for (const auto& [own, given] : centres) {
    map_squares += squared_norm(own - in_map);
    world_squares += squared_norm(given - in_world);
  }
  const double spread = std::sqrt(map_squares / count) * map.keyframes.back().typical_rho;
  if (!map.is_metric && (spread < live_.spread_to_align || world_squares == 0)) return {};
  Sim3d world_from_map{unit(turn), {}, map.is_metric ? 1 : std::sqrt(world_squares / map_squares)};
  world_from_map.translation = in_world - world_from_map * in_map;
  return world_from_map;
}

void ProvisionalTracker::choose_world(const MapSnapshot& snapshot) {
  const bool is_new = std::exchange(serial_, snapshot.serial) != snapshot.serial;
  if (const std::optional<Sim3d> aligned = align_with_history(snapshot)) {
    world_from_map_ = *aligned;
  } else if (is_new) {
    const Keyframe& first = snapshot.map.keyframes.front();
    world_from_map_ =
        Sim3d{{}, {}, snapshot.map.is_metric ? 1 : first.typical_rho} * Sim3d::from(first.cam_from_world);
    segment_ += segment_ < 0 || !history_.empty();
    history_.clear();
  }
}

std::optional<Localised> ProvisionalTracker::localise(const FrameTracks& frame,
                                                      const MapSnapshot& snapshot) const {
  const Map& map = snapshot.map;
  const Keypoints keypoints = keypoints_of(frame);
  std::vector<LandmarkMatch> matches;
  auto id = snapshot.track_ids.begin();
  for (std::size_t i = 0; i < keypoints.size(); ++i) {
    id = std::lower_bound(id, snapshot.track_ids.end(), frame.observations[i].track_id);
    if (id != snapshot.track_ids.end() && *id == frame.observations[i].track_id)
      matches.push_back({&map.landmarks[id - snapshot.track_ids.begin()], &keypoints[i]});
  }
  CameraState guess = snapshot.newest_state;
  if (!history_.empty() && history_.back().frame > snapshot.newest_frame) {
    const FramePose& last = history_.back();
    guess = {to_rigid_camera(Sim3d::from(inverse(last.world_from_camera)) * world_from_map_),
             setup_.zoom ? last.focal : guess.focal};
  }
  return localise_near(context_, map, matches, guess, guess);
}

ProvisionalPose ProvisionalTracker::track(const FrameTracks& frame, const MapSnapshot* snapshot) {
  std::optional<Localised> found;
  if (snapshot != nullptr) {
    choose_world(*snapshot);
    found = localise(frame, *snapshot);
  }
  previous_ = frame;
  ProvisionalPose pose{has_begun_ ? LiveStatus::lost : LiveStatus::initializing, {}};
  pose.row.frame = frame.frame;
  pose.row.time = frame.time;
  if (!found || !is_trustworthy(context_, snapshot->map, found->fit, found->tried)) return pose;
  const SE3d map_from_camera = inverse(found->state.cam_from_world);
  const SE3d world_from_camera{unit(world_from_map_.rotation * map_from_camera.rotation),
                               world_from_map_ * map_from_camera.translation};
  if (!std::isfinite(norm(world_from_camera.translation) + length(world_from_camera.rotation))) return pose;
  has_begun_ = true;
  history_.push_back({frame.frame, frame.time, true, segment_, Motion::free, world_from_camera,
                      found->state.focal, found->fit.inliers, found->fit.rmse});
  if (std::ssize(history_) > live_.patience * live_.frames_to_retire) history_.pop_front();
  return {LiveStatus::solved, history_.back()};
}

}  // namespace lktrack::slam
