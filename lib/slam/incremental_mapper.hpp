#pragma once

#include <optional>

#include "slam/frontend/pose_tracker.hpp"
#include "slam/initialization/initializer.hpp"
#include "slam/loop_closing/atlas.hpp"
#include "slam/reconstruction.hpp"

namespace lktrack::slam {

/// One pass over a stretch of frames, which builds its maps.
///
/// The clip is either being tracked in a map, or searched for the start of a new one, which merges with an
/// older map as soon as it recognises that. A start of its own is safer than a pose from recognised points
/// alone: those may all lie on one picture on a wall. What is left at the end has shown no parallax. It is
/// looked for in the maps, and else tried as the view from a tripod.
class IncrementalMapper {
 public:
  IncrementalMapper(const Context& context, DescriptorIndex& descriptors, int first_frame);

  /// Works through the frames before `end`.
  void advance(int end);
  /// Call it once, after the last frame.
  Reconstruction finish();

  /// The map that the camera is being tracked in, or null.
  const Map* tracked_map() const { return tracker_ ? map_ : nullptr; }

 private:
  void search_at(int frame);
  bool start(std::optional<Map> seed);
  void stop_tracking();
  PoseTracker tracker_in(Map& map, const std::vector<int>& keyframes);
  void track_unposed(Map& map, const std::vector<int>& keyframes, int step);
  void pose_the_rest();
  std::optional<Relocalisation> begin_tripod(int frame);
  Map blank_map(int frame) const;

  Context context_;
  LocalAdjuster adjuster_;
  Atlas atlas_;
  int first_;
  int next_;
  int end_;
  std::vector<bool> is_posed_;
  std::optional<Initializer> search_;
  std::optional<PoseTracker> tracker_;
  Map* map_ = nullptr;  ///< The one that is or was last tracked.
};

}  // namespace lktrack::slam
