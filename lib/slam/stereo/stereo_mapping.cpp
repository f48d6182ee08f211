#include "slam/stereo/stereo_mapping.hpp"

#include "geometry/stereo.hpp"
#include "math/statistics.hpp"
#include "slam/mapping/keyframe_insertion.hpp"
#include "slam/mapping/map_editing.hpp"

namespace lktrack::slam {
namespace {

struct StereoMatch {
  Keypoint right;
  geometry::StereoPoint point;
};

/// The frame's matches that fit the calibration, among the tracks that are `wanted`.
template <class Wanted>
std::vector<StereoMatch> stereo_matches(const Context& context, const Map& map, int frame,
                                        const Keypoints& keypoints, Wanted wanted) {
  std::vector<StereoMatch> matches;
  if (!context.setup.right) return matches;
  const RigCamera& right = *context.setup.right;
  const double tolerance = context.options.stereo.max_off_line * map.pixel_unit();
  scene::for_each_shared_track(keypoints, context.frames.right_keypoints(frame),
                               [&](const Keypoint& in_left, const Keypoint& in_right) {
                                 if (!wanted(in_left.track)) return;
                                 const auto point =
                                     geometry::stereo_point(map.camera, right, in_left.pixel(map.readout),
                                                            in_right.pixel(right.readout));
                                 if (point && point->fits(tolerance)) matches.push_back({in_right, *point});
                               });
  return matches;
}

bool shows_depth(const Context& context, const Map& map, const StereoMatch& match) {
  return match.point.disparity > context.options.stereo.min_disparity * map.pixel_unit();
}

void mount_right_camera(const Context& context, Map& map) {
  if (context.setup.right) map.other_cameras = {*context.setup.right};
  map.is_metric = true;
}

/// False if too few landmarks have a depth both from the motion and from the pair.
bool adopt_scale(const Context& context, Map& map, const std::vector<StereoMatch>& matches) {
  std::vector<double> metres_per_unit;
  for (const StereoMatch& match : matches) {
    const Landmark* point = map.find_inlier(match.right.track);
    if (point == nullptr || !map.has_depth(*point) || point->inverse_depth <= 0 ||
        !shows_depth(context, map, match))
      continue;
    const double distance = norm(map.keyframes.back().cam_from_world * map.position(*point));
    metres_per_unit.push_back(1 / (match.point.rho * distance));
  }
  if (metres_per_unit.size() < context.options.stereo.min_matches_for_scale) return false;
  scale_map(map, median(std::move(metres_per_unit)));
  mount_right_camera(context, map);
  context.log_at(map.keyframes.back().frame, "the pair shows the scale, and the map is now in metres");
  return true;
}

/// Moves the landmark along its bearing to where it is nearest to the right camera's ray.
void triangulate_by_pair(const Map& map, Landmark& point, const geometry::StereoPoint& seen) {
  const SE3d& mount = map.other_cameras[0].cam_from_body;
  const SE3d right_from_anchor =
      mount * map.keyframes.back().cam_from_world * inverse(map.keyframes[point.anchor].cam_from_world);
  const Vec3d ray = rotate_unit(mount.rotation, seen.bearing) + seen.rho * mount.translation;
  const geometry::InverseDepth depth = geometry::triangulate(right_from_anchor, point.bearing, ray);
  // Both pixels are noisy.
  const auto information = static_cast<float>(depth.information * map.camera.fx * map.camera.fx / 2);
  if (information <= point.rho_information) return;
  point.inverse_depth = std::max(depth.rho, 0.0);
  point.rho_information = information;
}

}  // namespace

std::optional<Map> start_from_pair(const Context& context, Map blank, int frame) {
  const Keypoints keypoints = context.keypoints(frame);
  std::vector<double> rhos;
  for (const StereoMatch& match :
       stereo_matches(context, blank, frame, keypoints, [](int) { return true; })) {
    if (shows_depth(context, blank, match)) rhos.push_back(match.point.rho);
  }
  if (rhos.size() < context.options.stereo.min_matches_for_scale) return {};
  context.log_at(frame, "start from the pair, which gives {} tracks a depth", rhos.size());
  mount_right_camera(context, blank);
  insert_keyframe(context, blank, frame, {{}, blank.camera.fx}, -1, keypoints);
  const double typical = blank.keyframes[0].typical_rho = median(std::move(rhos));
  for (Landmark& point : blank.landmarks) {
    if (point.observations.size() == 1) point.inverse_depth = typical;
  }
  blank.keyframes_when_adjusted = 1;
  return blank;
}

void add_right_observations(const Context& context, Map& map, const Keypoints& keypoints) {
  if (!context.setup.right || !map.translates) return;
  const int keyframe = static_cast<int>(map.keyframes.size()) - 1;
  const std::vector<StereoMatch> matches =
      stereo_matches(context, map, map.keyframes[keyframe].frame, keypoints,
                     [&](int track) { return map.landmark_of_track.contains(track); });
  if (!has_right_camera(context, map) && !adopt_scale(context, map, matches)) return;
  for (const auto& [seen, stereo] : matches) {
    Landmark& point = map.landmarks[map.landmark_of_track[seen.track]];
    if (point.rho_information == 0 || !map.has_depth(point)) triangulate_by_pair(map, point, stereo);
    point.observations.push_back({keyframe, seen.x, seen.y, seen.slip_x, seen.slip_y, 1});
  }
}

}  // namespace lktrack::slam
