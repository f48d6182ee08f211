#pragma once

#include <vector>

#include "slam/finalize/final_poses.hpp"
#include "slam/verification/model_trials.hpp"

namespace lktrack::slam {

/// A complete map with the pose of each of its frames: a segment, still in the map's own coordinates.
struct FinishedMap {
  Map map;
  CameraEstimate calibration;
  std::vector<FinalPose> poses;
  std::vector<StretchTrials> trials;
};

/// Of one kind of trial, the stretch's with the largest gain.
inline ModelTrial strongest(const FinishedMap& finished, ModelTrial StretchTrials::*kind) {
  ModelTrial result;
  for (const StretchTrials& trials : finished.trials) {
    if ((trials.*kind).gain > result.gain) result = trials.*kind;
  }
  return result;
}

/// What solving a shot again has shown.
struct Findings {
  bool has_overlay = false;
  bool has_turning_object = false;
  bool lacks_turning_object = false;
  bool has_rival_motion = false;
  bool contradicts_calibration = false;
  bool has_zoom = false;
  bool has_squeeze = false;
};

/// What one pass made of a stretch of frames.
struct Reconstruction {
  int first_frame = 0;
  int end_frame = 0;              ///< The first frame after it.
  std::vector<FinishedMap> maps;  ///< In the order of their first frames.
  std::vector<Revisit> revisits;
  Findings findings{};
};

}  // namespace lktrack::slam
