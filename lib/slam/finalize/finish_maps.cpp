#include "slam/finalize/finish_maps.hpp"

#include <algorithm>

#include "slam/calibration/self_calibration.hpp"
#include "slam/finalize/motion_labels.hpp"
#include "slam/mapping/map_editing.hpp"

namespace lktrack::slam {

std::vector<FinishedMap> finish_maps(const Context& context, std::list<Map> maps) {
  std::vector<FinishedMap> finished;
  for (Map& map : maps) {
    cull_landmarks(context, map, -1);
    CameraEstimate calibration = adjust_complete_map(context, map);
    pin_nodal_groups(context, map);
    std::vector<FinalPose> poses = pose_all_frames(context, map);
    if (std::ssize(poses) <
        std::clamp(context.frames.size(), 2, context.options.finalize.min_segment_frames)) {
      ++context.stats.finalize.maps_dropped;
      context.log_at(map.keyframes[0].frame, "its map is dropped, since it poses only {} frames",
                     poses.size());
      continue;
    }
    label_motion(context, map, poses);
    std::vector<StretchTrials> trials = try_richer_models(context, map, calibration);
    widen_sigmas(context.options.verification, trials, calibration);
    finished.push_back({std::move(map), calibration, std::move(poses), std::move(trials)});
  }
  std::sort(finished.begin(), finished.end(),
            [](const auto& a, const auto& b) { return a.poses[0].frame < b.poses[0].frame; });
  return finished;
}

}  // namespace lktrack::slam
