#include "slam/mapping/keyframe_insertion.hpp"

#include <algorithm>

#include "camera/rays.hpp"
#include "geometry/triangulation.hpp"
#include "math/statistics.hpp"
#include "slam/stereo/stereo_mapping.hpp"

namespace lktrack::slam {
namespace {

/// Weighs what the new ray says of ρ against the prior: a typical ρ, give or take itself.
void triangulate_vague_landmark(const Map& map, Landmark& point, const CameraState& state, const Vec3d& ray) {
  const Keyframe& anchor = map.keyframes[point.anchor];
  const geometry::InverseDepth seen =
      geometry::triangulate(state.cam_from_world * inverse(anchor.cam_from_world), point.bearing, ray);
  const double information = seen.information * std::pow(state.focal / (3 * map.noise), 2);
  const double prior = 1 / (anchor.typical_rho * anchor.typical_rho);
  point.inverse_depth =
      std::max((information * seen.rho + prior * point.inverse_depth) / (information + prior), 0.0);
}

}  // namespace

std::size_t observations_per_keyframe(const Context& context, const Map& map) {
  return context.options.mapping.observation_budget / std::max<std::size_t>(map.keyframes.size(), 1);
}

bool has_room_for(const Context& context, const Map& map, int track, std::size_t tracks_in_frame) {
  // Multiples of the golden ratio spread evenly, and a smaller sample is part of each larger one.
  const double place = static_cast<std::uint32_t>(track) * 2654435769U / 0x1p32;
  const std::size_t room =
      std::max(observations_per_keyframe(context, map), context.options.mapping.min_tracked_landmarks);
  return place * static_cast<double>(tracks_in_frame) < static_cast<double>(room) ||
         context.is_trusted(track);
}

int insert_keyframe(const Context& context, Map& map, int frame, const CameraState& state, int neighbour,
                    const Keypoints& keypoints) {
  const int index = static_cast<int>(map.keyframes.size());
  const double rho = neighbour < 0 ? 1 : map.keyframes[neighbour].typical_rho;
  Keyframe& keyframe = map.keyframes.emplace_back();
  keyframe.frame = frame;
  keyframe.time = context.frames.time(frame);
  keyframe.cam_from_world = state.cam_from_world;
  keyframe.own_focal = state.focal - map.camera.fx;
  keyframe.typical_rho = rho;
  keyframe.nodal_group = map.translates ? index : 0;
  const Camera lens = with_focal(map.camera, state.focal);
  for (const Keypoint& seen : keypoints) {
    const KeyframeObservation observation{index, seen.x, seen.y, seen.slip_x, seen.slip_y};
    const int known = map.landmark_of_track[seen.track];
    Vec3d ray;
    if (known == TrackIndex::none) {
      if (has_room_for(context, map, seen.track, keypoints.size()) &&
          ray_through(lens, seen.pixel(map.readout), ray)) {
        map.add_landmark({ray, rho, {observation}, seen.track});
        map.landmarks.back().is_trusted = context.is_trusted(seen.track);
      }
      continue;
    }
    Landmark& point = map.landmarks[known];
    if (map.translates && !map.has_depth(point) && ray_through(lens, seen.pixel(map.readout), ray)) {
      triangulate_vague_landmark(map, point, state, ray);
    }
    point.observations.push_back(observation);
    keyframe.landmarks.push_back(known);
  }
  add_right_observations(context, map, keypoints);
  return index;
}

void update_typical_rho(Map& map, int keyframe) {
  constexpr std::size_t sample_size = 64, fewest = 8;
  Keyframe& own = map.keyframes[keyframe];
  std::vector<double> rhos;
  for (std::size_t i = 0; i < own.landmarks.size(); i += own.landmarks.size() / sample_size + 1) {
    const Landmark& point = map.landmarks[own.landmarks[i]];
    if (point.is_outlier || !map.has_depth(point)) continue;
    if (const double z = depth_along_ray(map.camera, map.scaled_point(point, own.cam_from_world)); z > 0)
      rhos.push_back(point.inverse_depth / z);
  }
  if (rhos.size() < fewest) return;
  // Under a wide horizon the median is near zero, and it is the foreground that gives a scale.
  const double rho = std::max(median(rhos), quantile(rhos, 0.9) / 12);
  if (rho > 0) own.typical_rho = rho;
}

}  // namespace lktrack::slam
