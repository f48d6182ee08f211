#include "slam/inertial/bridges.hpp"

#include <algorithm>
#include <utility>

#include "world/placement.hpp"

namespace lktrack::slam::inertial {
namespace {

/// What the gyro misses of the pose after the bridge, as a turn of the world.
Quaterniond closing_error(const Solution& solution, const MountedImu& imu, const Bridge& bridge) {
  const FramePose &before = solution.frames[bridge.before], &after = solution.frames[bridge.after];
  return after.world_from_camera.rotation *
         conjugate(before.world_from_camera.rotation * imu.turn(before.time, after.time));
}

/// The closing error is spread evenly over the gap.
void fill_orientations(Solution& solution, const MountedImu& imu, const Bridge& bridge) {
  const FramePose &before = solution.frames[bridge.before], &after = solution.frames[bridge.after];
  const Quaterniond error = closing_error(solution, imu, bridge);
  Quaterniond carried = before.world_from_camera.rotation;
  for (int frame = bridge.before + 1; frame < bridge.after; ++frame) {
    FramePose& pose = solution.frames[frame];
    const double share = (pose.time - before.time) / (after.time - before.time);
    carried = carried * imu.turn(solution.frames[frame - 1].time, pose.time);
    pose.solved = pose.is_carried = true;
    pose.segment = before.segment;
    pose.world_from_camera = {unit(slerp({}, error, share) * carried), before.world_from_camera.translation};
    pose.focal = std::lerp(before.focal, after.focal, share);
  }
}

}  // namespace

bool Chain::holds(const FramePose& pose) const {
  return pose.solved && std::ranges::count(segments, pose.segment) > 0;
}

std::vector<Chain> carry_orientations(Solution& solution, const GyroAlignment& gyro,
                                      const std::function<bool(int)>& is_cut, const Options& options) {
  const auto can_span = [&](const Bridge& bridge) {
    const FramePose &before = solution.frames[bridge.before], &after = solution.frames[bridge.after];
    const bool has_gap = bridge.after > bridge.before + 1;
    // A hand over the lens looks like a fade. But from one frame to the next, a cut is an edit.
    return (has_gap || (before.segment != after.segment && !is_cut(bridge.after))) &&
           after.time > before.time && after.time - before.time <= options.max_gap &&
           gyro.imu.covers(before.time, after.time);
  };
  std::vector<Chain> chains;
  std::vector<int> chain_of(solution.segments.size(), -1);
  for (int frame = 0, previous = -1; frame < std::ssize(solution.frames); ++frame) {
    if (!solution.frames[frame].solved) continue;
    const int segment = solution.frames[frame].segment;
    const Bridge bridge{std::exchange(previous, frame), frame, chain_of[segment] < 0};
    if (!gyro.agrees[segment]) continue;
    const int earlier =
        bridge.before >= 0 && can_span(bridge) ? chain_of[solution.frames[bridge.before].segment] : -1;
    if (bridge.joins && earlier < 0) {
      chain_of[segment] = static_cast<int>(chains.size());
      chains.push_back({{segment}});
    } else if (bridge.joins) {
      chain_of[segment] = earlier;
      chains[earlier].segments.push_back(segment);
      world::move_segment(solution, segment, {conjugate(closing_error(solution, gyro.imu, bridge)), {}, 1});
    }
    if (chain_of[segment] != earlier ||
        to_axis_angle(closing_error(solution, gyro.imu, bridge)).angle > options.max_closing_error)
      continue;
    fill_orientations(solution, gyro.imu, bridge);
    chains[earlier].bridges.push_back(bridge);
  }
  return chains;
}

}  // namespace lktrack::slam::inertial
