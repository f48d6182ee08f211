#pragma once

#include <vector>

#include "slam/finalize/final_poses.hpp"

namespace lktrack::slam {

/// A complete map with the pose of each of its frames: a segment, still in the map's own coordinates.
struct FinishedMap {
  Map map;
  CameraEstimate calibration;
  std::vector<FinalPose> poses;
};

/// What one pass made of a stretch of frames.
struct Reconstruction {
  int first_frame = 0;
  int end_frame = 0;              ///< The first frame after it.
  std::vector<FinishedMap> maps;  ///< In the order of their first frames.
  std::vector<Revisit> revisits;
};

}  // namespace lktrack::slam
