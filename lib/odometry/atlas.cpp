#include "odometry/atlas.hpp"

#include <algorithm>

#include "math/statistics.hpp"
#include "odometry/loop_closing.hpp"
#include "odometry/ties.hpp"

namespace lktrack {
namespace {

constexpr int max_lookalike_distance = 56;
constexpr std::size_t lookalike_queries = 300;
/// Keyframes that share fewer tracks with the present one are a place left behind.
constexpr int min_shared_tracks_of_neighbour = 5;
/// Two revisits are one if fewer keyframes than this lie between them.
constexpr int keyframes_between_revisits = 8;
/// A view is known when this share of its points is found again from long ago.
constexpr double known_view_share = 0.25;
/// In pixel units: how far drift may have moved a point that is still found by its position, and how far
/// before the map has to bend.
constexpr double search_radius = 10;
constexpr double max_drift_without_closing = 4;

std::vector<bool> distant_keyframes(const Map& map, int keyframe) {
  std::vector<int> shared(map.keyframes.size());
  for (const int index : map.keyframes[keyframe].points) {
    if (map.points[index].is_tie()) continue;
    for (const BundleObservation& seen : map.points[index].observations) ++shared[seen.frame];
  }
  std::vector<bool> is_distant(shared.size());
  for (int k = 0; k < std::ssize(shared); ++k)
    is_distant[k] = shared[k] < min_shared_tracks_of_neighbour && k != keyframe;
  return is_distant;
}

std::vector<PointMatch> matches_in(const Map& map,
                                   const std::vector<std::pair<const Sighting*, int>>& lookalikes) {
  std::vector<PointMatch> matches;
  for (const auto& [sighting, track] : lookalikes) {
    if (const MapPoint* point = map.find_inlier(track)) matches.push_back({point, sighting});
  }
  return matches;
}

/// Ties corners that were lost for a moment to the tracks that found them again.
void tie_nearby(Map& map, int keyframe, const Query& query, const std::vector<int>& near,
                const std::vector<bool>& is_distant) {
  std::vector<int> neighbours = near;
  std::erase_if(neighbours, [&](int k) { return is_distant[k] || std::abs(k - keyframe) < 3; });
  add_ties(map, track_pairs(match_by_projection(map, evenly_sampled(neighbours, 3), query,
                                                map.placement(keyframe), map.inlier_distance())));
}

}  // namespace

void Atlas::note_looks(int frame, const FrameTracks& tracks, const Map* followed) {
  for (const TrackDescriptor& descriptor : tracks.descriptors) {
    const int track = context_.frames.track_of(descriptor.track_id);
    if (track >= 0 && (followed == nullptr || followed->has_room_for(track, tracks.observations.size()))) {
      looks_.add(track, frame, descriptor.bits);
    }
  }
}

/// A track that is tied adds nothing: its corner can be found already.
void Atlas::make_findable(const Map& map, const MapPoint& point) {
  if (point.observations.size() > 1 && !point.is_outlier && !map.tie_of_track.contains(point.track))
    looks_.index(point.track);
}

void Atlas::release(const Map& map) {
  if (!context_.options.close_loops) return;
  for (const MapPoint& point : map.points) make_findable(map, point);
}

void Atlas::index_ended_tracks(const Map& map, int keyframe) {
  for (const int index : map.keyframes[keyframe - 1].points) {
    if (map.points[index].observations.back().frame != keyframe) make_findable(map, map.points[index]);
  }
}

void Atlas::wait_after_failure() {
  constexpr int longest_wait = 30;
  keyframes_to_wait_ = std::min(++failures_, longest_wait);
}

std::vector<std::pair<const Sighting*, int>> Atlas::find_lookalikes(const Query& query) {
  std::vector<std::pair<const Sighting*, int>> lookalikes;
  std::vector<std::pair<const Sighting*, const Descriptor*>> described;
  for (const Sighting& seen : query.sightings) {
    if (const Descriptor* look = looks_.look(seen.track, query.frame)) described.emplace_back(&seen, look);
  }
  for (const auto& [seen, look] : evenly_sampled(std::move(described), lookalike_queries)) {
    const int track = looks_.find_nearest(*look, max_lookalike_distance);
    if (track >= 0 && track != seen->track) lookalikes.emplace_back(seen, track);
  }
  return lookalikes;
}

void Atlas::report(Revisit::Kind kind, int frame, int other_frame, std::size_t matches) {
  if (kind == Revisit::Kind::recovery || keyframes_since_revisit_ > keyframes_between_revisits) {
    const auto [earlier, later] = std::minmax(frame, other_frame);
    revisits_.push_back(
        {kind, context_.frames.number(later), context_.frames.number(earlier), static_cast<int>(matches)});
  }
  keyframes_since_revisit_ = 0;
}

/// Ties are enough where the map has hardly drifted.
bool Atlas::join_loop(Map& map, int keyframe, const Recognition& found) {
  std::vector<double> misses;
  misses.reserve(found.matches.size());
  for (const PointMatch& match : found.matches)
    misses.push_back(miss_distance(map, match, map.placement(keyframe)));
  if (median(misses) < max_drift_without_closing * map.pixel_unit()) {
    add_ties(map, track_pairs(found.matches));
  } else if (keyframes_to_wait_ > 0) {
    return false;
  } else if (!close_loop(context_, map, keyframe, found)) {
    wait_after_failure();
    return false;
  }
  report(Revisit::Kind::loop, map.keyframes[keyframe].frame, map.keyframes[found.keyframe].frame,
         found.matches.size());
  return true;
}

std::size_t Atlas::connect_by_position(Map& map, int keyframe, const Query& query,
                                       const std::vector<bool>& is_distant) {
  const std::vector<int> near = keyframes_near(map, map.keyframes[keyframe].cam_from_world);
  std::size_t matches = 0;
  // The nearest view from long ago, and failing that the nearest from another time.
  auto distant = std::find_if(near.begin(), near.end(), [&](int k) { return is_distant[k]; });
  for (int attempt = 0; attempt < 2 && distant != near.end() && matches == 0; ++attempt) {
    const int tried = *distant;
    const auto found = recognise_near(context_, map, tried, query, map.placement(keyframe),
                                      search_radius * map.pixel_unit());
    if (found && join_loop(map, keyframe, *found)) matches = found->matches.size();
    distant =
        std::find_if(distant, near.end(), [&](int k) { return is_distant[k] && std::abs(k - tried) > 10; });
  }
  tie_nearby(map, keyframe, query, near, is_distant);
  return matches;
}

void Atlas::connect_by_looks(Map& map, int keyframe, const Query& query, std::vector<bool> is_candidate) {
  keep_loop_candidates(map, keyframe, is_candidate);
  if (maps_.size() == 1 && std::find(is_candidate.begin(), is_candidate.end(), true) == is_candidate.end())
    return;
  const auto lookalikes = find_lookalikes(query);
  if (const auto found =
          recognise_by_looks(context_, map, query, matches_in(map, lookalikes), is_candidate)) {
    join_loop(map, keyframe, *found);
  }
  for (auto other = maps_.begin(); other != maps_.end() && keyframes_to_wait_ == 0; ++other) {
    if (&*other == &map) continue;
    const auto found = recognise_by_looks(context_, *other, query, matches_in(*other, lookalikes),
                                          std::vector<bool>(other->keyframes.size(), true));
    if (!found) continue;
    if (merge_maps(context_, map, keyframe, *other, *found)) {
      report(Revisit::Kind::recovery, query.frame, other->keyframes[found->keyframe].frame,
             found->matches.size());
      maps_.erase(other);
      return;
    }
    wait_after_failure();
  }
}

bool Atlas::connect(Map& map, int keyframe) {
  if (!context_.options.close_loops) return false;
  const int frame = map.keyframes[keyframe].frame;
  const Sightings sightings = context_.frames.sightings(frame);
  const Query query{frame, sightings, looks_};
  ++keyframes_since_revisit_;
  keyframes_to_wait_ = std::max(keyframes_to_wait_ - 1, 0);
  if (keyframe > 0) index_ended_tracks(map, keyframe);
  const std::vector<bool> is_distant = distant_keyframes(map, keyframe);
  const std::size_t listed = map.keyframes[keyframe].points.size();
  const std::size_t found_again = connect_by_position(map, keyframe, query, is_distant);
  if (found_again == 0 || maps_.size() > 1) connect_by_looks(map, keyframe, query, is_distant);
  return static_cast<double>(found_again) > known_view_share * static_cast<double>(listed);
}

std::optional<Recovery> Atlas::recover(int frame) {
  if (!context_.options.close_loops || maps_.empty()) return {};
  const Sightings sightings = context_.frames.sightings(frame);
  const Query query{frame, sightings, looks_};
  const auto lookalikes = find_lookalikes(query);
  for (Map& map : maps_) {
    const auto found = recognise_by_looks(context_, map, query, matches_in(map, lookalikes),
                                          std::vector<bool>(map.keyframes.size(), true));
    if (!found) continue;
    report(Revisit::Kind::recovery, frame, map.keyframes[found->keyframe].frame, found->matches.size());
    const std::vector<TrackPair> pairs = track_pairs(found->matches);
    const int keyframe = map.add_keyframe(frame, found->placement, found->keyframe, sightings);
    map.record_pose(frame, keyframe, found->placement);
    inherit_depths(map, pairs, keyframe);
    add_ties(map, pairs);
    map.update_typical_rho(keyframe);
    return Recovery{&map, keyframe};
  }
  return {};
}

}  // namespace lktrack
