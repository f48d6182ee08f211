#include "slam/mapping/map_editing.hpp"

#include <algorithm>

#include "slam/mapping/keyframe_insertion.hpp"

namespace lktrack::slam {
namespace {

/// Marks reobservations, or else points of tracks, from the least useful up, while all their keyframes are
/// over quota.
void mark_surplus(const Context& context, const Map& map, bool of_reobservations, std::size_t quota,
                  int newest, std::vector<bool>& is_dropped) {
  std::vector<std::pair<float, int>> order;
  std::vector<std::size_t> remaining(map.keyframes.size());
  for (int index = 0; index < std::ssize(map.landmarks); ++index) {
    const Landmark& point = map.landmarks[index];
    if (point.is_reobservation() != of_reobservations || point.is_trusted) continue;
    order.emplace_back(point.is_outlier ? 0 : static_cast<float>(point.observations.size()) * point.weight,
                       index);
    for (const KeyframeObservation& seen : point.observations) ++remaining[seen.frame];
  }
  if (*std::max_element(remaining.begin(), remaining.end()) > quota) std::sort(order.begin(), order.end());
  for (const auto& [worth, index] : order) {
    const auto& observations = map.landmarks[index].observations;
    const std::size_t floor =
        observations.size() == 1 ? std::min(quota, context.options.mapping.plenty_of_landmarks) : quota;
    is_dropped[index] =
        std::all_of(observations.begin(), observations.end(), [&](const KeyframeObservation& seen) {
          return seen.frame != newest && remaining[seen.frame] > floor;
        });
    for (const KeyframeObservation& seen : observations) remaining[seen.frame] -= is_dropped[index] ? 1 : 0;
  }
}

}  // namespace

void move_keyframes(Map& map, const std::vector<Sim3d>& cam_from_world) {
  // A camera with scale s sees lengths s times as long as its rigid twin does.
  for (Landmark& point : map.landmarks) {
    const double scale = cam_from_world[point.anchor].scale;
    point.inverse_depth *= scale;
    point.rho_information /= static_cast<float>(scale * scale);
  }
  for (std::size_t k = 0; k < map.keyframes.size(); ++k) {
    map.keyframes[k].cam_from_world = to_rigid_camera(cam_from_world[k]);
    map.keyframes[k].typical_rho *= cam_from_world[k].scale;
  }
}

void scale_map(Map& map, double factor) {
  std::vector<Sim3d> poses;
  poses.reserve(map.keyframes.size());
  for (const Keyframe& keyframe : map.keyframes)
    poses.push_back(Sim3d::from(keyframe.cam_from_world) * Sim3d{{}, {}, 1 / factor});
  move_keyframes(map, poses);
}

int absorb(Map& into, Map from, Sim3d into_from_other) {
  if (into.other_cameras.empty() && !from.other_cameras.empty()) {
    scale_map(into, 1 / into_from_other.scale);
    into_from_other = Sim3d{{}, {}, 1 / into_from_other.scale} * into_from_other;
    into.other_cameras = from.other_cameras;
    into.is_metric = from.is_metric;
  }
  std::vector<Sim3d> poses;
  poses.reserve(from.keyframes.size());
  for (const Keyframe& keyframe : from.keyframes) {
    poses.push_back(Sim3d::from(keyframe.cam_from_world) * inverse(into_from_other));
  }
  move_keyframes(from, poses);
  const int offset = static_cast<int>(into.keyframes.size());
  for (Keyframe& keyframe : from.keyframes) {
    if (keyframe.own_focal != 0) keyframe.own_focal += from.camera.fx - into.camera.fx;
    keyframe.nodal_group += offset;
    keyframe.landmarks.clear();
    into.keyframes.push_back(std::move(keyframe));
  }
  for (Landmark& point : from.landmarks) {
    for (KeyframeObservation& seen : point.observations) seen.frame += offset;
    into.add_landmark(std::move(point));
  }
  for (PosedFrame& frame : from.posed) {
    frame.keyframe += offset;
    into.posed.push_back(frame);
  }
  for (scene::PosePrior& prior : from.priors) {
    prior.frame += offset;
    if (prior.is_relative()) prior.reference += offset;
    into.priors.push_back(prior);
  }
  into.translates = into.translates || from.translates;
  return offset;
}

int absorb_sequences(Map& into, Map from, const Sim3d& into_from_other, int first_track) {
  int first_sequence = 0;
  for (const Keyframe& keyframe : into.keyframes)
    first_sequence = std::max(first_sequence, keyframe.sequence + 1);
  for (Keyframe& keyframe : from.keyframes) keyframe.sequence += first_sequence;
  const int first_camera = 1 + static_cast<int>(into.other_cameras.size());
  for (Landmark& point : from.landmarks) {
    point.track += first_track;
    if (point.is_reobservation()) point.earlier_track += first_track;
    for (KeyframeObservation& seen : point.observations) seen.camera += first_camera;
  }
  const scene::Rig rig = from.rig();
  into.other_cameras.insert(into.other_cameras.end(), rig.cameras.begin(), rig.cameras.end());
  from.set_rig(into.rig());
  return absorb(into, std::move(from), into_from_other);
}

void cull_landmarks(const Context& context, Map& map, int newest) {
  const std::size_t quota =
      std::max(observations_per_keyframe(context, map), context.options.mapping.min_landmarks_in_keyframe);
  // Each kind has its own quota: only the points of tracks can pose the frames between keyframes.
  std::vector<bool> is_dropped(map.landmarks.size());
  mark_surplus(context, map, false, quota, newest, is_dropped);
  mark_surplus(context, map, true, quota / 3, newest, is_dropped);

  std::vector<int> new_index(map.landmarks.size(), -1);
  int kept = 0;
  for (int index = 0; index < std::ssize(map.landmarks); ++index) {
    Landmark& point = map.landmarks[index];
    TrackIndex& by_track = point.is_reobservation() ? map.reobservation_of_track : map.landmark_of_track;
    if (by_track[point.track] == index)
      by_track.set(point.track, is_dropped[index] ? TrackIndex::none : kept);
    if (is_dropped[index]) continue;
    if (kept != index) map.landmarks[kept] = std::move(point);
    new_index[index] = kept++;
  }
  context.stats.mapping.landmarks_culled += static_cast<int>(map.landmarks.size()) - kept;
  map.landmarks.resize(kept);
  for (Keyframe& keyframe : map.keyframes) {
    for (int& index : keyframe.landmarks) index = new_index[index];
    std::erase(keyframe.landmarks, -1);
  }
}

}  // namespace lktrack::slam
