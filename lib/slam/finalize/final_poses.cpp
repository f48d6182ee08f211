#include "slam/finalize/final_poses.hpp"

#include <algorithm>
#include <span>

#include "slam/calibration/intrinsics_prior.hpp"
#include "slam/frontend/localisation.hpp"
#include "slam/stereo/stereo_mapping.hpp"

namespace lktrack::slam {
namespace {

/// `slot_of_track` holds −1, and is left so.
void refine_batch(const Context& context, const Map& map, std::span<FinalPose> poses, FreeMask free,
                  std::vector<int>& slot_of_track) {
  constexpr int unusable = -2;
  solver::PoseProblem problem;
  problem.camera = map.camera;
  std::vector<int> tracks;
  for (const FinalPose& pose : poses) {
    const int first = static_cast<int>(problem.observations.size());
    if (pose.camera != 0) problem.other_cameras = map.other_cameras;
    for (const Keypoint& seen :
         pose.camera == 0 ? context.keypoints(pose.frame) : context.frames.right_keypoints(pose.frame)) {
      int& slot = slot_of_track[seen.track];
      if (slot == -1) {
        const Landmark* point = map.find_inlier(seen.track);
        slot = point == nullptr ? unusable : static_cast<int>(problem.points.size());
        if (slot != unusable) problem.points.push_back(pose_point(map, *point));
        tracks.push_back(seen.track);
      }
      const Vec2d pixel = seen.pixel(map.readout);
      if (slot != unusable)
        problem.observations.push_back(
            {slot, static_cast<float>(pixel[0]), static_cast<float>(pixel[1]), pose.camera});
    }
    problem.frames.push_back({inverse(pose.world_from_cam),
                              pose.focal,
                              free,
                              first,
                              static_cast<int>(problem.observations.size()) - first,
                              {}});
  }
  for (const int track : tracks) slot_of_track[track] = -1;

  context.solver.refine_poses(problem, {.max_iterations = 15,
                                        .initial_loss_scale = map.inlier_distance(),
                                        .loss_scale = map.loss_scale(),
                                        .inlier_distance = map.inlier_distance(),
                                        .tolerance = 0.01 * map.noise,
                                        .own_focal_weight = own_focal_weight(map)});
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const solver::PoseFrame& frame = problem.frames[i];
    const SE3d refined = inverse(frame.cam_from_world);
    // What is not free keeps its exact bits.
    if ((free & free_rotation) != 0) poses[i].world_from_cam.rotation = refined.rotation;
    if ((free & free_translation) != 0) poses[i].world_from_cam.translation = refined.translation;
    poses[i].focal = frame.focal;
    poses[i].fit = frame.fit;
    poses[i].tried = frame.observation_count;
  }
}

/// Starts for the frames in short gaps, which the right camera may have seen well.
std::vector<FinalPose> guesses_in_gaps(const Context& context, const std::vector<FinalPose>& poses) {
  std::vector<FinalPose> guesses;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const FinalPose &before = poses[i], &after = poses[std::min(i + 1, poses.size() - 1)];
    const int end = i + 1 < poses.size() ? after.frame : context.frames.size();
    if (end - before.frame - 1 > context.options.stereo.longest_left_gap) continue;
    const auto step = log(inverse(before.world_from_cam) * after.world_from_cam) / (1.0 * end - before.frame);
    for (int frame = before.frame + 1; frame < end; ++frame) {
      FinalPose& guess = guesses.emplace_back(before);
      guess.frame = frame;
      guess.world_from_cam = before.world_from_cam * SE3d::exp(step * (1.0 * frame - before.frame));
      guess.camera = 1;
    }
  }
  return guesses;
}

/// A weighted parabola through the logarithms of the nearby focal lengths follows a zoom without lag.
void smooth_focal_lengths(const Context& context, std::vector<FinalPose>& poses) {
  const FinalizeOptions& options = context.options.finalize;
  const std::vector<FinalPose> raw = poses;
  for (int i = 0; i < std::ssize(raw); ++i) {
    Mat3d normal;
    Vec3d right, parabola;
    for (int j = std::max(i - options.zoom_smoothing_frames, 0);
         j <= i + options.zoom_smoothing_frames && j < std::ssize(raw); ++j) {
      const double t = (raw[j].frame - raw[i].frame) / (options.zoom_smoothing_frames + 1.0),
                   weight = std::max(1 - t * t, 0.0);
      const Vec3d powers{1, t, t * t};
      normal += weight * powers * transpose(powers);
      right += weight * std::log(raw[j].focal / raw[i].focal) * powers;
    }
    if (solve_positive_definite(normal + 1e-9 * Mat3d::identity(), right, parabola))
      poses[i].focal *= std::exp(parabola[0]);
  }
}

}  // namespace

void refine_final_poses(const Context& context, const Map& map, std::vector<FinalPose>& poses,
                        FreeMask free) {
  const FinalizeOptions& options = context.options.finalize;
  std::vector<int> slot_of_track(context.frames.track_count(), -1);
  for (std::size_t first = 0; first < poses.size(); first += options.frames_per_batch) {
    refine_batch(context, map,
                 std::span(poses).subspan(first, std::min(options.frames_per_batch, poses.size() - first)),
                 free, slot_of_track);
  }
}

std::vector<FinalPose> pose_all_frames(const Context& context, const Map& map) {
  // A frame's latest record is its best: a keyframe has a second one, relative to itself.
  std::vector<PosedFrame> records(map.posed.rbegin(), map.posed.rend());
  std::stable_sort(records.begin(), records.end(),
                   [](const PosedFrame& a, const PosedFrame& b) { return a.frame < b.frame; });
  std::vector<FinalPose> poses;
  for (const PosedFrame& record : records) {
    if (!poses.empty() && poses.back().frame == record.frame) continue;
    const CameraState state = map.camera_state(record);
    FinalPose& pose = poses.emplace_back();
    pose.frame = record.frame;
    pose.world_from_cam = inverse(state.cam_from_world);
    pose.focal = context.setup.zoom ? state.focal : map.camera.fx;
    pose.typical_rho = map.keyframes[record.keyframe].typical_rho;
    if (!map.translates) pose.world_from_cam.translation = {};
  }
  const FreeMask free = pose_freedom(context, map);
  refine_final_poses(context, map, poses, free);
  const auto is_doubtful = [&](const FinalPose& pose) {
    return !is_trustworthy(context, map, pose.fit, pose.tried);
  };
  context.stats.finalize.poses_rejected += std::erase_if(poses, is_doubtful);
  if (has_right_camera(context, map)) {
    std::vector<FinalPose> bridges = guesses_in_gaps(context, poses);
    refine_final_poses(context, map, bridges, free);
    std::ranges::remove_copy_if(bridges, std::back_inserter(poses), is_doubtful);
    std::ranges::sort(poses, {}, &FinalPose::frame);
  }
  if (context.setup.zoom) {
    smooth_focal_lengths(context, poses);
    refine_final_poses(context, map, poses, free & free_pose);
  }
  return poses;
}

}  // namespace lktrack::slam
