#pragma once

#include <deque>

#include "core/live_pose.hpp"
#include "math/sim3.hpp"
#include "slam/frontend/localisation.hpp"
#include "slam/live/rolling_mapper.hpp"

namespace lktrack::slam {

/// Poses each new frame in a snapshot of a map. Adjustments move and rescale a map, and maps replace each
/// other, so each snapshot is first aligned with the poses that have been given out.
class ProvisionalTracker {
 public:
  ProvisionalTracker(const CameraSetup& setup, const LiveOptions& options);

  /// `snapshot` is null while there is no map.
  ProvisionalPose track(const FrameTracks& frame, const MapSnapshot* snapshot);

 private:
  Keypoints keypoints_of(const FrameTracks& frame) const;
  std::optional<Sim3d> align_with_history(const MapSnapshot& snapshot) const;
  void choose_world(const MapSnapshot& snapshot);
  std::optional<Localised> localise(const FrameTracks& frame, const MapSnapshot& snapshot) const;

  CameraSetup setup_;
  LiveOptions live_;
  Options options_;
  Stats stats_;
  Log log_;
  FrameStore no_frames_{setup_};
  std::shared_ptr<solver::Solver> solver_;
  Context context_{setup_, options_, no_frames_, *solver_, *solver_, stats_, log_};

  FrameTracks previous_;
  std::deque<FramePose> history_;  ///< The segment's latest poses.
  Sim3d world_from_map_;
  int serial_ = -1;
  int segment_ = -1;
  bool has_begun_ = false;
};

}  // namespace lktrack::slam
