#include "slam/verification/revision.hpp"

#include <algorithm>

#include "slam/verification/camera_selection.hpp"
#include "slam/verification/scene_selection.hpp"

namespace lktrack::slam {
namespace {

std::vector<Reconstruction> split_into_shots(const FrameStore& frames, Reconstruction whole) {
  std::vector<Reconstruction> shots;
  auto map = whole.maps.begin();
  for (int frame = 0, mapped_until = -1; frame < frames.size(); ++frame) {
    if (frame == 0 || (frames.is_cut(frame) && frame > mapped_until))
      shots.emplace_back().first_frame = frame;
    shots.back().end_frame = frame + 1;
    for (; map != whole.maps.end() && map->poses.front().frame == frame; ++map) {
      mapped_until = std::max(mapped_until, map->poses.back().frame);
      shots.back().maps.push_back(std::move(*map));
    }
  }
  for (const Revisit& revisit : whole.revisits) {
    const auto holds = [&](const Reconstruction& shot) {
      return revisit.frame <= frames.number(shot.end_frame - 1);
    };
    std::ranges::find_if(shots, holds)->revisits.push_back(revisit);
  }
  return shots;
}

}  // namespace

std::vector<Reconstruction> revise(const Context& context, DescriptorIndex& descriptors,
                                   Reconstruction first_pass) {
  std::vector<Reconstruction> shots = split_into_shots(context.frames, std::move(first_pass));
  for (Reconstruction& shot : shots) {
    Candidate best(context, descriptors, {first_pass_setup(context.setup), context.options, {}},
                   std::move(shot));
    separate_still_tracks(best);
    try_other_starts(best);
    select_camera_model(best);
    const std::vector<bool> excluded = best.hypothesis().excluded;
    if (!best.reconstruction().findings.contradicts_calibration) weigh_second_motion(best);
    separate_sliding_object(best);
    if (best.hypothesis().excluded != excluded) extend_camera_model(best);
    shot = std::move(best.reconstruction());
    shot.findings.has_zoom = best.hypothesis().setup.zoom && !context.setup.zoom;
    shot.findings.has_squeeze = best.hypothesis().setup.estimates_aspect;
  }
  return shots;
}

}  // namespace lktrack::slam
