#include "slam/loop_closing/atlas.hpp"

#include <algorithm>

#include "core/thread_pool.hpp"
#include "math/statistics.hpp"
#include "slam/loop_closing/loop_correction.hpp"
#include "slam/loop_closing/reobservations.hpp"
#include "slam/mapping/keyframe_insertion.hpp"

namespace lktrack::slam {
namespace {

std::vector<bool> not_covisible(const Context& context, const Map& map, int keyframe) {
  std::vector<int> shared(map.keyframes.size());
  for (const int index : map.keyframes[keyframe].landmarks) {
    if (map.landmarks[index].is_reobservation()) continue;
    for (const KeyframeObservation& seen : map.landmarks[index].observations) ++shared[seen.frame];
  }
  std::vector<bool> is_distant(shared.size());
  for (int k = 0; k < std::ssize(shared); ++k)
    is_distant[k] = shared[k] < context.options.loop_closing.min_covisible_tracks && k != keyframe;
  return is_distant;
}

std::vector<LandmarkMatch> matches_in(const Map& map,
                                      const std::vector<std::pair<const Keypoint*, int>>& putative) {
  std::vector<LandmarkMatch> matches;
  for (const auto& [keypoint, track] : putative) {
    if (const Landmark* point = map.find_inlier(track)) matches.push_back({point, keypoint});
  }
  return matches;
}

/// Corners that were lost for a moment, with the tracks that found them again.
std::vector<TrackPair> match_nearby(const Context& context, const Map& map, int keyframe, const Query& query,
                                    const std::vector<int>& near, const std::vector<bool>& is_distant) {
  std::vector<int> neighbours = near;
  std::erase_if(neighbours, [&](int k) { return is_distant[k] || std::abs(k - keyframe) < 3; });
  return track_pairs(match_by_projection(context, map, evenly_sampled(neighbours, 3), query,
                                         map.camera_state(keyframe), map.inlier_distance()));
}

/// How far the recognised landmarks typically are from where the keyframe's pose puts them, in pixels.
double drift_of(const Map& map, int keyframe, const Recognition& found) {
  std::vector<double> misses;
  misses.reserve(found.matches.size());
  for (const LandmarkMatch& match : found.matches)
    misses.push_back(miss_distance(map, match, map.camera_state(keyframe)));
  return median(std::move(misses));
}

}  // namespace

/// A track that is a reobservation adds nothing: its corner can be found already.
void Atlas::make_findable(const Map& map, const Landmark& point) {
  if (point.observations.size() > 1 && !point.is_outlier && !map.reobservation_of_track.contains(point.track))
    descriptors_.index(point.track);
}

void Atlas::release(const Map& map) {
  if (!context_.setup.close_loops) return;
  for (const Landmark& point : map.landmarks) make_findable(map, point);
}

void Atlas::index_ended_tracks(const Map& map, int keyframe) {
  for (const int index : map.keyframes[keyframe - 1].landmarks) {
    if (map.landmarks[index].observations.back().frame != keyframe) make_findable(map, map.landmarks[index]);
  }
}

void Atlas::wait_after_failure(int frame) {
  ++context_.stats.loop_closing.corrections_refused;
  context_.log_at(frame, "a place looks familiar, but joining it does not fit the tracks");
  keyframes_to_wait_ = std::min(++failures_, context_.options.loop_closing.longest_wait);
}

std::vector<std::pair<const Keypoint*, int>> Atlas::match_descriptors(const Query& query) {
  const LoopClosingOptions& options = context_.options.loop_closing;
  std::vector<std::pair<const Keypoint*, int>> putative;
  std::vector<std::pair<const Keypoint*, const Descriptor*>> described;
  for (const Keypoint& seen : query.keypoints) {
    if (const Descriptor* bits = descriptors_.descriptor(seen.track, query.frame))
      described.emplace_back(&seen, bits);
  }
  for (const auto& [seen, bits] : evenly_sampled(std::move(described), options.descriptor_queries)) {
    const int track = descriptors_.find_nearest(*bits, options.max_descriptor_distance);
    if (track >= 0 && track != seen->track) putative.emplace_back(seen, track);
  }
  return putative;
}

void Atlas::report(Revisit::Kind kind, int frame, int other_frame, std::size_t matches) {
  if (kind == Revisit::Kind::recovery ||
      keyframes_since_revisit_ > context_.options.loop_closing.keyframes_between_revisits) {
    context_.log_at(frame, "{} frame {}, by {} matches",
                    kind == Revisit::Kind::loop ? "a loop back to" : "relocalised near",
                    context_.frames.number(other_frame), matches);
    const auto [earlier, later] = std::minmax(frame, other_frame);
    revisits_.push_back(
        {kind, context_.frames.number(later), context_.frames.number(earlier), static_cast<int>(matches)});
  }
  ++context_.stats.loop_closing.places_recognised;
  keyframes_since_revisit_ = 0;
}

bool Atlas::correct_drift(Map& map, int keyframe, const Recognition& found, double drift) {
  const int frame = map.keyframes[keyframe].frame;
  const LoopClosingOptions& options = context_.options.loop_closing;
  const bool is_slight = drift < options.search_radius * map.pixel_unit() &&
                         map.keyframes.size() >= options.keyframes_to_mend_locally;
  if (is_slight && mend_slip(context_, map, keyframe, found)) {
    ++context_.stats.loop_closing.slips_mended;
    context_.log_at(frame, "the last keyframes are moved to mend a slip of {:.1f} px", drift);
  } else if (close_loop(context_, map, keyframe, found)) {
    ++context_.stats.loop_closing.loops_closed;
    context_.log_at(frame, "the map is bent to close a loop, over a drift of {:.1f} px", drift);
  } else {
    wait_after_failure(frame);
    return false;
  }
  return true;
}

/// Reobservations are enough where the map has hardly drifted.
bool Atlas::join_loop(Map& map, int keyframe, const Recognition& found) {
  const double most = context_.options.loop_closing.max_drift_without_closing * map.pixel_unit();
  double drift = drift_of(map, keyframe, found);
  if (drift >= most) ++drifts_met_;
  if (drift >= most && adjuster_.is_busy()) {
    adjuster_.settle();
    drift = drift_of(map, keyframe, found);
  }
  if (drift < most) {
    add_reobservations(context_, map, track_pairs(found.matches));
  } else if (keyframes_to_wait_ > 0 || !correct_drift(map, keyframe, found, drift)) {
    return false;
  }
  report(Revisit::Kind::loop, map.keyframes[keyframe].frame, map.keyframes[found.keyframe].frame,
         found.matches.size());
  return true;
}

std::size_t Atlas::connect_by_position(Map& map, int keyframe, const Query& query,
                                       const std::vector<bool>& is_distant) {
  const std::vector<int> near = keyframes_near(context_, map, map.keyframes[keyframe].cam_from_world);
  const auto recognise = [&](int other) {
    return recognise_near(context_, map, other, query, map.camera_state(keyframe),
                          context_.options.loop_closing.search_radius * map.pixel_unit());
  };
  // The nearest view from long ago, and failing that the nearest from another time.
  const auto first = std::ranges::find_if(near, [&](int k) { return is_distant[k]; });
  const auto second =
      std::find_if(first, near.end(), [&](int k) { return is_distant[k] && std::abs(k - *first) > 10; });
  // Both searches only read the map, so they run side by side.
  std::optional<Recognition> found;
  std::vector<TrackPair> nearby;
  ThreadPool::shared().for_each_range(first == near.end() ? 1 : 2, 1, 2, [&](int search, int /*end*/) {
    if (search == 0) {
      nearby = match_nearby(context_, map, keyframe, query, near, is_distant);
    } else {
      found = recognise(*first);
    }
  });
  const int drifts_before = drifts_met_;
  bool is_joined = found && join_loop(map, keyframe, *found);
  if (!is_joined && second != near.end()) {
    found = recognise(*second);
    is_joined = found && join_loop(map, keyframe, *found);
  }
  if (drifts_met_ != drifts_before) nearby = match_nearby(context_, map, keyframe, query, near, is_distant);
  add_reobservations(context_, map, nearby);
  return is_joined ? found->matches.size() : 0;
}

void Atlas::connect_by_descriptors(Map& map, int keyframe, const Query& query,
                                   std::vector<bool> is_candidate) {
  keep_loop_candidates(context_, map, keyframe, is_candidate);
  if (maps_.size() == 1 && std::find(is_candidate.begin(), is_candidate.end(), true) == is_candidate.end())
    return;
  const auto putative = match_descriptors(query);
  if (const auto found =
          recognise_by_descriptors(context_, map, query, matches_in(map, putative), is_candidate)) {
    join_loop(map, keyframe, *found);
  }
  for (auto other = maps_.begin(); other != maps_.end() && keyframes_to_wait_ == 0; ++other) {
    if (&*other == &map) continue;
    const auto found = recognise_by_descriptors(context_, *other, query, matches_in(*other, putative),
                                                std::vector<bool>(other->keyframes.size(), true));
    if (!found) continue;
    adjuster_.settle();
    if (merge_maps(context_, map, keyframe, *other, *found)) {
      report(Revisit::Kind::recovery, query.frame, other->keyframes[found->keyframe].frame,
             found->matches.size());
      ++context_.stats.loop_closing.maps_merged;
      maps_.erase(other);
      return;
    }
    wait_after_failure(query.frame);
  }
}

bool Atlas::connect(Map& map, int keyframe) {
  if (!context_.setup.close_loops) return false;
  const int frame = map.keyframes[keyframe].frame;
  const Keypoints keypoints = context_.keypoints(frame);
  const Query query{frame, keypoints, descriptors_};
  ++keyframes_since_revisit_;
  keyframes_to_wait_ = std::max(keyframes_to_wait_ - 1, 0);
  if (keyframe > 0) index_ended_tracks(map, keyframe);
  const std::vector<bool> is_distant = not_covisible(context_, map, keyframe);
  const std::size_t listed = map.keyframes[keyframe].landmarks.size();
  const std::size_t found_again = connect_by_position(map, keyframe, query, is_distant);
  if (found_again == 0 || maps_.size() > 1) connect_by_descriptors(map, keyframe, query, is_distant);
  return static_cast<double>(found_again) >
         context_.options.loop_closing.known_view_share * static_cast<double>(listed);
}

std::optional<Relocalisation> Atlas::relocalise(int frame) {
  if (!context_.setup.close_loops || maps_.empty()) return {};
  const Keypoints keypoints = context_.keypoints(frame);
  const Query query{frame, keypoints, descriptors_};
  const auto putative = match_descriptors(query);
  for (Map& map : maps_) {
    const auto found = recognise_by_descriptors(context_, map, query, matches_in(map, putative),
                                                std::vector<bool>(map.keyframes.size(), true));
    if (!found) continue;
    report(Revisit::Kind::recovery, frame, map.keyframes[found->keyframe].frame, found->matches.size());
    const std::vector<TrackPair> pairs = track_pairs(found->matches);
    const int keyframe = insert_keyframe(context_, map, frame, found->state, found->keyframe, keypoints);
    map.record_pose(frame, keyframe, found->state);
    inherit_depths(map, pairs, keyframe);
    add_reobservations(context_, map, pairs);
    update_typical_rho(map, keyframe);
    ++context_.stats.loop_closing.relocalisations;
    return Relocalisation{&map, keyframe};
  }
  return {};
}

}  // namespace lktrack::slam
