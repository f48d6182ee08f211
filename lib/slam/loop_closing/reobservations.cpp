#include "slam/loop_closing/reobservations.hpp"

#include <algorithm>
#include <bit>

#include "camera/rays.hpp"
#include "slam/mapping/landmark_weights.hpp"

namespace lktrack::slam {
namespace {

std::optional<Landmark> make_reobservation(const Context& context, const Map& map, const Landmark& earlier,
                                           const Landmark& later) {
  Landmark reobservation;
  reobservation.track = later.track;
  reobservation.earlier_track = earlier.track;
  reobservation.weight = reobservation_weight(context, map);
  reobservation.observations = {earlier.observations.front(), earlier.observations.back(),
                                later.observations.front(), later.observations.back()};
  auto& seen = reobservation.observations;
  std::stable_sort(seen.begin(), seen.end(), [](const auto& a, const auto& b) { return a.frame < b.frame; });
  seen.erase(
      std::unique(seen.begin(), seen.end(), [](const auto& a, const auto& b) { return a.frame == b.frame; }),
      seen.end());

  const Landmark& better = map.has_depth(later) && !map.has_depth(earlier) ? later : earlier;
  const Vec3d local = map.scaled_point(better, map.keyframes[seen.front().frame].cam_from_world);
  const double depth = depth_along_ray(map.camera, local);
  if (seen.size() < 2 || !(depth > 0)) return {};
  const Vec3d uv_rho = Vec3d{local[0], local[1], better.inverse_depth} / depth;
  reobservation.bearing = {uv_rho[0], uv_rho[1], is_spherical(map.camera) ? local[2] / depth : 1};
  reobservation.inverse_depth = uv_rho[2];
  reobservation.rho_information = better.rho_information;
  return reobservation;
}

}  // namespace

std::vector<TrackPair> track_pairs(const std::vector<LandmarkMatch>& matches) {
  std::vector<TrackPair> pairs;
  pairs.reserve(matches.size());
  for (const LandmarkMatch& match : matches) pairs.push_back({match.point->track, match.keypoint->track});
  return pairs;
}

void add_reobservations(const Context& context, Map& map, const std::vector<TrackPair>& pairs) {
  for (const TrackPair& pair : pairs) {
    const Landmark* earlier = map.find_landmark(pair.earlier);
    const Landmark* later = map.find_landmark(pair.later);
    if (earlier == nullptr || later == nullptr || earlier == later ||
        map.reobservation_of_track.contains(pair.later))
      continue;
    if (auto reobservation = make_reobservation(context, map, *earlier, *later))
      map.add_landmark(std::move(*reobservation));
  }
}

void inherit_depths(Map& map, const std::vector<TrackPair>& pairs, int keyframe) {
  for (const TrackPair& pair : pairs) {
    if (!map.landmark_of_track.contains(pair.later)) continue;
    Landmark& later = map.landmarks[map.landmark_of_track[pair.later]];
    if (later.anchor != keyframe) continue;
    const Landmark& earlier = *map.find_landmark(pair.earlier);
    later.inverse_depth =
        earlier.inverse_depth /
        depth_along_ray(map.camera, map.scaled_point(earlier, map.keyframes[keyframe].cam_from_world));
    later.rho_information = earlier.rho_information;
  }
}

void extend_reobservations(const Context& context, Map& map, int keyframe) {
  std::vector<int>& listed = map.keyframes[keyframe].landmarks;
  for (std::size_t i = 0, own = listed.size(); i < own; ++i) {
    const Landmark& point = map.landmarks[listed[i]];
    if (!std::has_single_bit(point.observations.size())) continue;
    const int reobservation = map.reobservation_of_track[point.track];
    if (reobservation == TrackIndex::none) continue;
    auto& observations = map.landmarks[reobservation].observations;
    if (observations.size() == context.options.loop_closing.max_reobservation_views) continue;
    observations.push_back(point.observations.back());
    listed.push_back(reobservation);
  }
}

}  // namespace lktrack::slam
