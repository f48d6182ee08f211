#pragma once

// The last pass over a finished map: every frame's pose from all its tracks, in batches.

#include "slam/context.hpp"

namespace lktrack::slam {

struct FinalPose {
  int frame = 0;
  SE3d world_from_cam;
  double focal = 0;
  double typical_rho = 1;
  Motion motion = Motion::free;
  solver::PoseFit fit;
  int tried = 0;
  int camera = 0;  ///< Whose observations give it: 1 where a stereo pair's left picture is bad.
};

/// Refines what is `free` of each pose, and measures its fit.
void refine_final_poses(const Context& context, const Map& map, std::vector<FinalPose>& poses, FreeMask free);

/// The frames whose pose the finished map fixes, in order. A zoom's focal lengths are smoothed.
std::vector<FinalPose> pose_all_frames(const Context& context, const Map& map);

}  // namespace lktrack::slam
