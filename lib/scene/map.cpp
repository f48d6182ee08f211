#include "scene/map.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "camera/projection.hpp"
#include "geometry/triangulation.hpp"
#include "math/statistics.hpp"

namespace lktrack::scene {
namespace {

/// A depth counts as measured when ρ is known to this share of a typical ρ.
constexpr double measured_rho_share = 0.15;
constexpr std::size_t observation_budget = 250'000;
constexpr std::size_t fewest_followed_points = 250;
/// In typical ρ.
constexpr double max_influential_rho = 2;

/// Weighs what the new ray says of ρ against the prior: a typical ρ, give or take itself.
void triangulate_vague_point(const Map& map, Landmark& point, const CameraState& state, const Vec3d& ray) {
  const Keyframe& anchor = map.keyframes[point.anchor];
  const geometry::InverseDepth seen = geometry::triangulate(
      state.cam_from_world * inverse(anchor.cam_from_world), {point.uv_rho[0], point.uv_rho[1], 1}, ray);
  const double information = seen.information * std::pow(state.focal / (3 * map.noise), 2);
  const double prior = 1 / (anchor.typical_rho * anchor.typical_rho);
  point.uv_rho[2] = std::max((information * seen.rho + prior * point.uv_rho[2]) / (information + prior), 0.0);
}

}  // namespace

double Map::pixel_unit() const {
  return std::max(1.0, std::hypot(camera.width, camera.height) / 1100);
}

double Map::loss_scale() const {
  return 2.5 * noise;
}

double Map::inlier_distance() const {
  return std::clamp(6 * noise, 1.5 * pixel_unit(), 5 * pixel_unit());
}

std::size_t Map::observations_per_keyframe() const {
  return observation_budget / std::max<std::size_t>(keyframes.size(), 1);
}

bool Map::has_room_for(int track, std::size_t tracks_in_frame) const {
  // Multiples of the golden ratio spread evenly, and a smaller sample is part of each larger one.
  const double place = static_cast<std::uint32_t>(track) * 2654435769U / 0x1p32;
  return place * static_cast<double>(tracks_in_frame) <
         static_cast<double>(std::max(observations_per_keyframe(), fewest_followed_points));
}

CameraState Map::camera_state(int keyframe) const {
  return {keyframes[keyframe].cam_from_world, camera.fx + keyframes[keyframe].own_focal};
}

CameraState Map::camera_state(const PosedFrame& frame) const {
  const CameraState base = camera_state(frame.keyframe);
  const SE3d& relative = frame.cam_from_keyframe;
  return {SE3d{relative.rotation, relative.translation / keyframes[frame.keyframe].typical_rho} *
              base.cam_from_world,
          base.focal * frame.focal_ratio};
}

Vec3d Map::centre(int keyframe) const {
  return centre_of(keyframes[keyframe].cam_from_world);
}

std::vector<int> Map::keyframes_in_time_order() const {
  std::vector<int> order(keyframes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return keyframes[a].frame < keyframes[b].frame; });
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

void Map::record_pose(int frame, int keyframe, const CameraState& placed) {
  const CameraState base = camera_state(keyframe);
  SE3d relative = placed.cam_from_world * inverse(base.cam_from_world);
  relative.translation *= keyframes[keyframe].typical_rho;
  posed.push_back({frame, keyframe, relative, placed.focal / base.focal});
}

bool Map::has_depth(const Landmark& point) const {
  const double tolerance =
      measured_rho_share * std::max(keyframes[point.anchor].typical_rho, point.uv_rho[2]);
  return point.rho_information * tolerance * tolerance > noise * noise;
}

float Map::bounded_weight(const Landmark& point) const {
  const double nearness = point.uv_rho[2] / (max_influential_rho * keyframes[point.anchor].typical_rho);
  return static_cast<float>(point.weight / std::max(nearness * nearness, 1.0));
}

Vec3d Map::position(const Landmark& point) const {
  return inverse(keyframes[point.anchor].cam_from_world) *
         (Vec3d{point.uv_rho[0], point.uv_rho[1], 1} / point.uv_rho[2]);
}

solver::PosePoint Map::pose_point(const Landmark& point) const {
  const Keyframe& anchor = keyframes[point.anchor];
  const SE3d world_from_anchor = inverse(anchor.cam_from_world);
  const float weight = bounded_weight(point);
  const double information = point.rho_information + std::pow(noise / anchor.typical_rho, 2);
  return {world_from_anchor.translation,
          rotate_unit(world_from_anchor.rotation, Vec3d{point.uv_rho[0], point.uv_rho[1], 1}),
          point.uv_rho[2], static_cast<float>(std::sqrt(weight / information)), weight};
}

Vec3d Map::scaled_point(const Landmark& point, const SE3d& cam_from_world) const {
  const SE3d& anchor = keyframes[point.anchor].cam_from_world;
  const double rho = point.uv_rho[2];
  const Vec3d in_world = inverse_rotate_unit(
      anchor.rotation, Vec3d{point.uv_rho[0], point.uv_rho[1], 1} - rho * anchor.translation);
  return rotate_unit(cam_from_world.rotation, in_world) + rho * cam_from_world.translation;
}

void Map::add_landmark(Landmark point) {
  const int index = static_cast<int>(landmarks.size());
  point.anchor = point.observations.front().frame;
  for (const solver::BundleObservation& seen : point.observations)
    keyframes[seen.frame].landmarks.push_back(index);
  TrackIndex& by_track = point.is_reobservation() ? reobservation_of_track : landmark_of_track;
  if (!by_track.contains(point.track)) by_track.set(point.track, index);
  landmarks.push_back(std::move(point));
}

int Map::add_keyframe(int frame, const CameraState& placed, int neighbour, const Keypoints& keypoints) {
  const int index = static_cast<int>(keyframes.size());
  const double rho = neighbour < 0 ? 1 : keyframes[neighbour].typical_rho;
  keyframes.push_back(
      {frame, placed.cam_from_world, placed.focal - camera.fx, rho, translates ? index : 0, false, {}});
  const Camera lens = with_focal(camera, placed.focal);
  for (const Keypoint& seen : keypoints) {
    const solver::BundleObservation observation{index, seen.x, seen.y, seen.slip_x, seen.slip_y};
    const int known = landmark_of_track[seen.track];
    Vec3d ray;
    if (known == TrackIndex::none) {
      if (has_room_for(seen.track, keypoints.size()) && unproject(lens, seen.pixel(readout), ray)) {
        add_landmark({{ray[0], ray[1], rho}, {observation}, seen.track});
      }
      continue;
    }
    Landmark& point = landmarks[known];
    if (translates && !has_depth(point) && unproject(lens, seen.pixel(readout), ray)) {
      triangulate_vague_point(*this, point, placed, ray);
    }
    point.observations.push_back(observation);
    keyframes[index].landmarks.push_back(known);
  }
  return index;
}

void Map::update_typical_rho(int keyframe) {
  constexpr std::size_t sample_size = 64, fewest = 8;
  Keyframe& own = keyframes[keyframe];
  std::vector<double> rhos;
  for (std::size_t i = 0; i < own.landmarks.size(); i += own.landmarks.size() / sample_size + 1) {
    const Landmark& point = landmarks[own.landmarks[i]];
    if (point.is_outlier || !has_depth(point)) continue;
    if (const double z = scaled_point(point, own.cam_from_world)[2]; z > 0)
      rhos.push_back(point.uv_rho[2] / z);
  }
  if (rhos.size() < fewest) return;
  // Under a wide horizon the median is near zero, and it is the foreground that gives a scale.
  const double rho = std::max(median(rhos), quantile(rhos, 0.9) / 12);
  if (rho > 0) own.typical_rho = rho;
}

}  // namespace lktrack::scene
