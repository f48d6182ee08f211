#include "slam/finalize/motion_labels.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "math/statistics.hpp"
#include "slam/mapping/bundle_adjustment.hpp"

namespace lktrack::slam {
namespace {

using Stretch = std::span<FinalPose>;

bool is_pause(const Context& context, Stretch stretch) {
  const FinalizeOptions& options = context.options.finalize;
  return stretch.size() >= options.min_pause_frames &&
         context.frames.time(stretch.back().frame) - context.frames.time(stretch.front().frame) >=
             options.min_pause_seconds;
}

/// Splits the poses into the longest stretches whose `value`s stay within `reach` pixels of their mean.
template <class Value>
std::vector<Stretch> steady_stretches(Stretch poses, double reach, Value value) {
  std::vector<Stretch> stretches;
  for (std::size_t first = 0, end = 0; first < poses.size(); first = end) {
    Vec3d sum = value(poses[first], poses[first]);
    for (end = first + 1; end < poses.size(); ++end) {
      const Vec3d next = value(poses[end], poses[first]);
      if (norm(next - sum / static_cast<double>(end - first)) > reach) break;
      sum += next;
    }
    stretches.push_back(poses.subspan(first, end - first));
  }
  return stretches;
}

template <class Value>
Vec3d median_vector(Stretch stretch, Value value) {
  Vec3d result;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> values;
    values.reserve(stretch.size());
    for (const FinalPose& pose : stretch) values.push_back(value(pose)[axis]);
    result[axis] = median(std::move(values));
  }
  return result;
}

/// Labels the pauses inside the stretch in which one centre fits as well as free ones. Returns them.
std::vector<Stretch> fix_centre(const Context& context, const Map& map, Stretch stretch) {
  const FinalizeOptions& options = context.options.finalize;
  const Vec3d centre =
      median_vector(stretch, [](const FinalPose& pose) { return pose.world_from_cam.translation; });
  std::vector<FinalPose> fixed(stretch.begin(), stretch.end());
  for (FinalPose& pose : fixed) pose.world_from_cam.translation = centre;
  refine_final_poses(context, map, fixed, free_rotation);
  // One frame's error is too noisy to judge by, so each is pooled with its neighbours'.
  const auto fits = [&](std::size_t i) {
    double before = 0, after = 0;
    for (std::size_t j = std::max<std::size_t>(i, 2) - 2; j < std::min(i + 3, fixed.size()); ++j) {
      if (fixed[j].fit.inliers < 0.9 * stretch[j].fit.inliers) return false;
      before += options.error_growth * stretch[j].fit.rmse + options.unresolved_error;
      after += fixed[j].fit.rmse;
    }
    return after <= before;
  };
  std::vector<Stretch> pauses;
  for (std::size_t first = 0, end = 0; first < fixed.size(); first = ++end) {
    while (end < fixed.size() && fits(end)) ++end;
    if (is_pause(context, stretch.subspan(first, end - first)))
      pauses.push_back(stretch.subspan(first, end - first));
  }
  for (const Stretch pause : pauses)
    std::copy_n(fixed.begin() + (pause.data() - stretch.data()), pause.size(), pause.begin());
  return pauses;
}

/// Labels poses that share a centre.
void label_turning(const Context& context, const Map& map, Stretch poses) {
  const auto turn = [](const FinalPose& pose, const FinalPose& from) {
    return to_rotation_vector(conjugate(from.world_from_cam.rotation) * pose.world_from_cam.rotation);
  };
  for (FinalPose& pose : poses) pose.motion = Motion::rotation;
  const double reach = std::max(context.options.finalize.tremble * map.pixel_unit(), map.noise);
  for (const Stretch stretch : steady_stretches(
           poses, reach,
           [&](const FinalPose&pose, const FinalPose&from) { return from.focal * turn(pose, from); })) {
    if (!is_pause(context, stretch) && stretch.size() < poses.size()) continue;
    const Vec3d typical =
        median_vector(stretch, [&](const FinalPose& pose) { return turn(pose, stretch[0]); });
    std::vector<FinalPose> still(stretch.begin(), stretch.end());
    for (FinalPose& pose : still) {
      pose.world_from_cam.rotation = unit(stretch[0].world_from_cam.rotation * from_rotation_vector(typical));
      pose.motion = Motion::stationary;
    }
    refine_final_poses(context, map, still, 0);
    std::copy(still.begin(), still.end(), stretch.begin());
  }
}

}  // namespace

void pin_nodal_groups(const Context& context, Map& map) {
  const FinalizeOptions& options = context.options.finalize;
  if (!map.translates) return;
  std::map<int, std::vector<int>> nodal_groups;
  for (int k = 0; k < std::ssize(map.keyframes); ++k) nodal_groups[map.keyframes[k].nodal_group].push_back(k);
  std::erase_if(nodal_groups, [&](const auto& nodal_group) {
    const auto time = [&](int k) { return context.frames.time(map.keyframes[k].frame); };
    return nodal_group.second.size() < 3 ||
           std::abs(time(nodal_group.second.back()) - time(nodal_group.second.front())) <
               options.min_pause_seconds;
  });
  if (nodal_groups.empty()) return;
  Map pinned = map;
  for (const auto& [nodal_group, keyframes] : nodal_groups) {
    Vec3d centre;
    for (const int k : keyframes) centre += map.centre(k) / static_cast<double>(keyframes.size());
    for (const int k : keyframes) {
      pinned.keyframes[k].cam_from_world =
          SE3d{map.keyframes[k].cam_from_world.rotation, {}} * SE3d{{}, -centre};
      pinned.keyframes[k].is_pinned = true;
    }
  }
  const AdjustOptions trial{.iterations = 8, .tolerance = 1e-4, .reweigh = false};
  if (adjust_all(context, pinned, trial).cost <
      options.pinned_cost_growth * adjust_all(context, map, trial).cost) {
    context.stats.finalize.nodal_groups_pinned += static_cast<int>(nodal_groups.size());
    map = std::move(pinned);
  }
}

void label_motion(const Context& context, const Map& map, std::vector<FinalPose>& poses) {
  if (!map.translates) {
    label_turning(context, map, poses);
    return;
  }
  const auto shift = [](const FinalPose& pose, const FinalPose& from) {
    return from.focal * from.typical_rho *
           (pose.world_from_cam.translation - from.world_from_cam.translation);
  };
  for (const Stretch stretch :
       steady_stretches(poses, context.options.finalize.centre_reach * map.pixel_unit(), shift)) {
    if (!is_pause(context, stretch)) continue;
    for (const Stretch pause : fix_centre(context, map, stretch)) label_turning(context, map, pause);
  }
}

}  // namespace lktrack::slam
