#include "odometry/ties.hpp"

#include <algorithm>
#include <bit>

#include "odometry/point_weights.hpp"

namespace lktrack {
namespace {

constexpr std::size_t max_tie_observations = 6;

std::optional<MapPoint> make_tie(const Map& map, const MapPoint& earlier, const MapPoint& later) {
  MapPoint tie;
  tie.track = later.track;
  tie.earlier_track = earlier.track;
  tie.weight = tie_weight(map);
  tie.observations = {earlier.observations.front(), earlier.observations.back(), later.observations.front(),
                      later.observations.back()};
  auto& seen = tie.observations;
  std::stable_sort(seen.begin(), seen.end(), [](const auto& a, const auto& b) { return a.frame < b.frame; });
  seen.erase(
      std::unique(seen.begin(), seen.end(), [](const auto& a, const auto& b) { return a.frame == b.frame; }),
      seen.end());

  const MapPoint& better = map.has_depth(later) && !map.has_depth(earlier) ? later : earlier;
  const Vec3d local = map.scaled_point(better, map.keyframes[seen.front().frame].cam_from_world);
  if (seen.size() < 2 || !(local[2] > 0)) return {};
  tie.uv_rho = Vec3d{local[0], local[1], better.uv_rho[2]} / local[2];
  tie.rho_information = better.rho_information;
  return tie;
}

}  // namespace

std::vector<TrackPair> track_pairs(const std::vector<PointMatch>& matches) {
  std::vector<TrackPair> pairs;
  pairs.reserve(matches.size());
  for (const PointMatch& match : matches) pairs.push_back({match.point->track, match.sighting->track});
  return pairs;
}

void add_ties(Map& map, const std::vector<TrackPair>& pairs) {
  for (const TrackPair& pair : pairs) {
    const MapPoint* earlier = map.find_point(pair.earlier);
    const MapPoint* later = map.find_point(pair.later);
    if (earlier == nullptr || later == nullptr || earlier == later || map.tie_of_track.contains(pair.later))
      continue;
    if (auto tie = make_tie(map, *earlier, *later)) map.add_point(std::move(*tie));
  }
}

void inherit_depths(Map& map, const std::vector<TrackPair>& pairs, int keyframe) {
  for (const TrackPair& pair : pairs) {
    if (!map.point_of_track.contains(pair.later)) continue;
    MapPoint& later = map.points[map.point_of_track[pair.later]];
    if (later.anchor != keyframe) continue;
    const MapPoint& earlier = *map.find_point(pair.earlier);
    later.uv_rho[2] =
        earlier.uv_rho[2] / map.scaled_point(earlier, map.keyframes[keyframe].cam_from_world)[2];
    later.rho_information = earlier.rho_information;
  }
}

void extend_ties(Map& map, int keyframe) {
  std::vector<int>& listed = map.keyframes[keyframe].points;
  for (std::size_t i = 0, own = listed.size(); i < own; ++i) {
    const MapPoint& point = map.points[listed[i]];
    if (!std::has_single_bit(point.observations.size())) continue;
    const int tie = map.tie_of_track[point.track];
    if (tie == TrackTable::none) continue;
    auto& observations = map.points[tie].observations;
    if (observations.size() == max_tie_observations) continue;
    observations.push_back(point.observations.back());
    listed.push_back(tie);
  }
}

}  // namespace lktrack
