#pragma once

#include <functional>

#include "slam/frontend/localisation.hpp"
#include "slam/mapping/bundle_adjustment.hpp"

namespace lktrack::slam {

/// Tracks the camera through a map from frame to frame, forwards or backwards in time, and extends the
/// map with keyframes as it goes.
class PoseTracker {
 public:
  /// Called with each new keyframe. It may change the map in any way that keeps the keyframes' numbers,
  /// once it has settled the adjuster. It returns whether the map had that view already.
  using KeyframeHook = std::function<bool(int keyframe)>;

  /// Starts at the last of `keyframes`. They are in the order that this tracker would have met them.
  PoseTracker(const Context& context, Map& map, LocalAdjuster& adjuster, std::vector<int> keyframes,
              KeyframeHook on_keyframe);

  /// Poses the frame, unless its evidence does not fix a pose.
  bool track(int frame);
  /// Makes the last posed frame a keyframe, so that the map covers all that was tracked, and settles the
  /// adjuster.
  void finish();

  int last_posed_frame() const { return last_.frame; }
  const std::vector<int>& recent_keyframes() const { return recent_; }

 private:
  CameraState predict(int frame) const;
  std::optional<Localised> localise(int frame, const Keypoints& keypoints) const;
  bool needs_keyframe(const CameraState& state, const Keypoints& keypoints) const;
  bool needs_adjusted_map(const std::optional<Localised>& found, const Keypoints& keypoints) const;
  void add_keyframe(const Keypoints& keypoints);
  void assign_nodal_group(int keyframe, const Keypoints& keypoints);
  bool is_at_keyframe() const { return last_.frame == map_.keyframes[recent_.back()].frame; }

  Context context_;
  Map& map_;
  LocalAdjuster& adjuster_;
  KeyframeHook on_keyframe_;
  std::vector<int> recent_;  ///< The sliding window.
  Keypoints in_keyframe_;    ///< Of its newest keyframe.
  PosedFrame last_;
  std::optional<PosedFrame> before_last_;
  bool is_in_known_place_ = false;
};

}  // namespace lktrack::slam
