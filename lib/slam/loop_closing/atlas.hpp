#pragma once

#include <list>

#include "slam/loop_closing/place_recognition.hpp"
#include "slam/mapping/bundle_adjustment.hpp"

namespace lktrack::slam {

/// Where the camera was found again: a new keyframe, joined to the landmarks that it recognised.
struct Relocalisation {
  Map* map = nullptr;
  int keyframe = 0;
};

/// All of a clip's maps, and the recognition of places within and between them.
class Atlas {
 public:
  /// Nothing that an earlier atlas indexed in `descriptors` stays findable.
  Atlas(const Context& context, DescriptorIndex& descriptors, LocalAdjuster& adjuster)
      : context_(context), descriptors_(descriptors), adjuster_(adjuster) {
    descriptors_.clear_index();
  }

  /// The reference stays valid until that map is merged into another.
  Map& add(Map map) { return maps_.emplace_back(std::move(map)); }
  std::list<Map>& maps() { return maps_; }
  const std::vector<Revisit>& revisits() const { return revisits_; }

  /// Joins a new keyframe to the landmarks that it sees again. That may close a loop, or merge another map
  /// into this. Returns whether the map had this view already.
  bool connect(Map& map, int keyframe);
  /// Makes all of the map's points findable, when it is no longer tracked.
  void release(const Map& map);

  /// Looks for a lost frame in all maps.
  std::optional<Relocalisation> relocalise(int frame);

 private:
  void make_findable(const Map& map, const Landmark& point);
  void wait_after_failure(int frame);
  void index_ended_tracks(const Map& map, int keyframe);
  /// Returns the number of matches with a place that was left behind.
  std::size_t connect_by_position(Map& map, int keyframe, const Query& query,
                                  const std::vector<bool>& is_distant);
  void connect_by_descriptors(Map& map, int keyframe, const Query& query, std::vector<bool> is_candidate);
  bool correct_drift(Map& map, int keyframe, const Recognition& found, double drift);
  bool join_loop(Map& map, int keyframe, const Recognition& found);
  std::vector<std::pair<const Keypoint*, int>> match_descriptors(const Query& query);
  void report(Revisit::Kind kind, int frame, int other_frame, std::size_t matches);

  Context context_;
  std::list<Map> maps_;
  DescriptorIndex& descriptors_;
  LocalAdjuster& adjuster_;  ///< Settled before a map is bent or merged.
  std::vector<Revisit> revisits_;
  int keyframes_since_revisit_ = 1 << 20;
  int keyframes_to_wait_ = 0;  ///< After a closure or merge that failed, which is costly.
  int failures_ = 0;
  int drifts_met_ = 0;  ///< Each may have moved the map.
};

}  // namespace lktrack::slam
