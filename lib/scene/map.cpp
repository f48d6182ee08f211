#include "scene/map.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>
#include <tuple>

namespace lktrack::scene {

double pixel_unit(const Camera& camera) {
  return std::max(1.0, std::hypot(camera.width, camera.height) / 1100);
}

double Map::loss_scale() const {
  return tolerances.loss_sigmas * noise;
}

double Map::inlier_distance() const {
  return std::clamp(tolerances.inlier_sigmas * noise, tolerances.min_inlier_distance * pixel_unit(),
                    tolerances.max_inlier_distance * pixel_unit());
}

Rig Map::rig() const {
  Rig all{other_cameras};
  all.cameras.insert(all.cameras.begin(), {camera, {}, readout});
  return all;
}

void Map::set_rig(const Rig& calibrated) {
  if (calibrated.cameras.empty()) throw std::invalid_argument("a rig needs a camera");
  other_cameras = calibrated.on_first_camera().cameras;
  camera = other_cameras.front().camera;
  readout = other_cameras.front().readout;
  other_cameras.erase(other_cameras.begin());
}

CameraState Map::camera_state(const PosedFrame& frame) const {
  const CameraState base = camera_state(frame.keyframe);
  const SE3d& relative = frame.cam_from_keyframe;
  return {SE3d{relative.rotation, relative.translation / keyframes[frame.keyframe].typical_rho} *
              base.cam_from_world,
          base.focal * frame.focal_ratio};
}

std::vector<int> Map::keyframes_in_time_order() const {
  std::vector<int> order(keyframes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
    return std::tie(keyframes[a].sequence, keyframes[a].frame) <
           std::tie(keyframes[b].sequence, keyframes[b].frame);
  });
  return order;
}

std::vector<int> Map::landmarks_seen_by(const std::vector<int>& viewers) const {
  int first = static_cast<int>(landmarks.size()), last = -1;
  for (const int k : viewers) {
    for (const int index : keyframes[k].landmarks) {
      first = std::min(first, index);
      last = std::max(last, index);
    }
  }
  constexpr int word_bits = 64;
  std::vector<std::uint64_t> is_seen(std::max(last - first, 0) / word_bits + 1);
  for (const int k : viewers) {
    for (const int index : keyframes[k].landmarks) {
      const unsigned place = index - first;
      is_seen[place / word_bits] |= std::uint64_t{1} << place % word_bits;
    }
  }
  std::vector<int> seen;
  for (int word = 0; word < std::ssize(is_seen); ++word) {
    for (std::uint64_t bits = is_seen[word]; bits != 0; bits &= bits - 1)
      seen.push_back(first + word * word_bits + std::countr_zero(bits));
  }
  return seen;
}

void Map::record_pose(int frame, int keyframe, const CameraState& state) {
  const CameraState base = camera_state(keyframe);
  SE3d relative = state.cam_from_world * inverse(base.cam_from_world);
  relative.translation *= keyframes[keyframe].typical_rho;
  posed.push_back({frame, keyframe, relative, state.focal / base.focal});
}

Vec3d Map::position(const Landmark& point) const {
  return inverse(keyframes[point.anchor].cam_from_world) * (point.bearing / point.inverse_depth);
}

void Map::add_landmark(Landmark point) {
  const int index = static_cast<int>(landmarks.size());
  point.anchor = point.observations.front().frame;
  for (const KeyframeObservation& seen : point.observations) {
    std::vector<int>& listed = keyframes[seen.frame].landmarks;
    if (listed.empty() || listed.back() != index) listed.push_back(index);
  }
  TrackIndex& by_track = point.is_reobservation() ? reobservation_of_track : landmark_of_track;
  if (!by_track.contains(point.track)) by_track.set(point.track, index);
  landmarks.push_back(std::move(point));
}

}  // namespace lktrack::scene
