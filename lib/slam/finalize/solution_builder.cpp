#include "slam/finalize/solution_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "math/statistics.hpp"

namespace lktrack::slam {
namespace {

double parallax_degrees(const Map& map, const Landmark& point, const Vec3d& position) {
  const Vec3d first = map.centre(point.anchor) - position;
  double widest = 0;
  const std::size_t stride = point.observations.size() / 4 + 1;
  for (std::size_t back = 1; back < point.observations.size(); back += stride) {
    const int keyframe = point.observations[point.observations.size() - back].frame;
    widest = std::max(widest, angle_between(first, map.centre(keyframe) - position));
  }
  return to_degrees(widest);
}

/// One landmark for each set of reobserved tracks, placed by the best measured of them.
std::vector<SolvedLandmark> landmarks_of(const Context& context, const Map& map) {
  std::vector<int> parent(map.landmarks.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](int index) {
    while (parent[index] != index) index = parent[index] = parent[parent[index]];
    return index;
  };
  for (const Landmark& reobservation : map.landmarks) {
    if (!reobservation.is_reobservation() || reobservation.is_outlier) continue;
    const Landmark *earlier = map.find_inlier(reobservation.earlier_track),
                   *later = map.find_inlier(reobservation.track);
    if (earlier == nullptr || later == nullptr) continue;
    int a = root(static_cast<int>(earlier - map.landmarks.data())),
        b = root(static_cast<int>(later - map.landmarks.data()));
    if (map.landmarks[a].rho_information < map.landmarks[b].rho_information) std::swap(a, b);
    parent[b] = a;
  }
  std::vector<SolvedLandmark> landmarks;
  std::vector<int> landmark_of_root(map.landmarks.size(), -1);
  for (int index = 0; index < std::ssize(map.landmarks); ++index) {
    const int best = root(index);
    const Landmark& point = map.landmarks[best];
    const double rho = point.inverse_depth;
    const bool is_finite = rho > 0 && rho * rho * point.rho_information > 25 * map.noise * map.noise;
    if (point.is_reobservation() || point.is_outlier || point.observations.size() < 2 ||
        !map.has_depth(point) || !is_finite)
      continue;
    if (landmark_of_root[best] < 0) {
      landmark_of_root[best] = static_cast<int>(landmarks.size());
      const Vec3d position = map.position(point);
      landmarks.push_back({0, position, {}, point.rmse, parallax_degrees(map, point, position)});
    }
    landmarks[landmark_of_root[best]].track_ids.push_back(
        context.frames.track_id(map.landmarks[index].track));
  }
  return landmarks;
}

/// A point carries the scale through a keyframe if it has a baseline both before and after. Returns the
/// frame of a keyframe that has too few such points, and lies between two that have enough.
std::optional<int> find_scale_break(const Context& context, const Map& map) {
  std::vector<Vec3d> centres;
  centres.reserve(map.keyframes.size());
  for (int k = 0; k < std::ssize(map.keyframes); ++k) centres.push_back(map.centre(k));
  std::vector<int> carriers(map.keyframes.size());
  for (const Landmark& point : map.landmarks) {
    if (point.is_outlier) continue;
    const auto [first, last] = std::minmax_element(
        point.observations.begin(), point.observations.end(), [&](const auto& a, const auto& b) {
          return map.keyframes[a.frame].frame < map.keyframes[b.frame].frame;
        });
    for (const KeyframeObservation& seen : point.observations) {
      const double baseline = std::min(norm(centres[seen.frame] - centres[first->frame]),
                                       norm(centres[seen.frame] - centres[last->frame]));
      if (baseline * point.inverse_depth * map.camera.fx > 5 * map.noise) ++carriers[seen.frame];
    }
  }
  const std::vector<int> order = map.keyframes_in_time_order();
  const auto carries = [&](int k) { return carriers[k] >= context.options.finalize.min_landmarks_for_scale; };
  const auto gap = std::find_if_not(std::find_if(order.begin(), order.end(), carries), order.end(), carries);
  if (std::none_of(gap, order.end(), carries)) return {};
  return map.keyframes[*gap].frame;
}

void add_warnings(const Context& context, const FinishedMap& finished, Solution& solution) {
  const FinalizeOptions& options = context.options.finalize;
  const Segment& segment = solution.segments.back();
  const auto warn = [&](const std::string& text) {
    solution.warnings.push_back(
        fmt::format("frames {} to {}: {}", segment.first_frame, segment.last_frame, text));
  };
  if (segment.calibration.focal == Provenance::assumed) {
    warn(
        fmt::format("the motion does not show the focal length, so {:.0f} px is assumed; give --camera, "
                    "--focal or --fov if you know it",
                    segment.calibration.camera.fx));
  }
  if (segment.motion != Motion::free) {
    if (finished.map.noise > options.max_tripod_noise * finished.map.pixel_unit()) {
      warn(fmt::format(
          "a fixed centre leaves errors of {:.1f} px, so the camera may have moved, too little to measure",
          segment.rmse));
    }
    return;
  }
  if (segment.median_parallax_deg < options.weak_parallax_deg) {
    warn(
        fmt::format("the parallax is weak ({:.2f}° at the median point), so depths and the direction of "
                    "travel are uncertain",
                    segment.median_parallax_deg));
  }
  if (const auto frame = find_scale_break(context, finished.map)) {
    warn(fmt::format("no points of known depth carry the scale past frame {}, so it may differ after that",
                     context.frames.number(*frame)));
  }
}

void add_segment(const Context& context, const FinishedMap& finished, Solution& solution) {
  const int id = static_cast<int>(solution.segments.size());
  const FinalPose& origin = finished.poses.front();
  const Quaterniond turn = conjugate(origin.world_from_cam.rotation);
  const auto placed = [&](const Vec3d& point) {
    return origin.typical_rho * rotate_unit(turn, point - origin.world_from_cam.translation) +
           Vec3d{};  // Never −0.
  };
  Segment segment{context.frames.number(origin.frame),
                  context.frames.number(finished.poses.back().frame),
                  std::ssize(finished.poses),
                  static_cast<int>(finished.map.keyframes.size()),
                  Motion::stationary,
                  finished.calibration};
  double squares = 0, inliers = 0;
  for (const FinalPose& pose : finished.poses) {
    FramePose& row = solution.frames[pose.frame];
    row = {row.frame,    row.time,
           true,         id,
           pose.motion,  {unit(turn * pose.world_from_cam.rotation), placed(pose.world_from_cam.translation)},
           pose.focal,   pose.fit.inliers,
           pose.fit.rmse};
    segment.motion = std::max(segment.motion, pose.motion);
    squares += pose.fit.inliers * pose.fit.rmse * pose.fit.rmse;
    inliers += pose.fit.inliers;
  }
  segment.rmse = std::sqrt(squares / inliers);
  std::vector<double> parallaxes;
  for (SolvedLandmark& landmark : landmarks_of(context, finished.map)) {
    landmark.segment = id;
    landmark.position = placed(landmark.position);
    parallaxes.push_back(landmark.parallax_deg);
    solution.landmarks.push_back(std::move(landmark));
  }
  segment.median_parallax_deg = median(parallaxes);
  solution.segments.push_back(segment);
  ++context.stats.finalize.segments;
  context.log("segment {}: frames {} to {}, {}, {:.2f} px", id, segment.first_frame, segment.last_frame,
              motion_names[static_cast<int>(segment.motion)], segment.rmse);
  add_warnings(context, finished, solution);
}

void explain_losses(const Context& context, Solution& solution) {
  const FrameStore& frames = context.frames;
  for (int frame = 0; frame < frames.size(); ++frame) {
    if (solution.frames[frame].solved) continue;
    const char* reason = frames.size() == 1 ? "one frame shows no motion"
                         : frames.keypoints(frame).size() < context.options.finalize.few_tracks
                             ? "too few tracks: the picture is dark, blurred or bare"
                             : "the tracks are too short, or agree on no one motion of the camera";
    const bool continues =
        frame > 0 && !solution.frames[frame - 1].solved && solution.losses.back().reason == reason;
    if (!continues) solution.losses.push_back({frames.number(frame), 0, reason});
    solution.losses.back().last_frame = frames.number(frame);
  }
}

}  // namespace

Solution build_solution(const Context& context, const Reconstruction& reconstruction) {
  Solution solution;
  solution.frames.resize(context.frames.size());
  for (int frame = 0; frame < context.frames.size(); ++frame) {
    solution.frames[frame].frame = context.frames.number(frame);
    solution.frames[frame].time = context.frames.time(frame);
  }
  for (const FinishedMap& each : reconstruction.maps) add_segment(context, each, solution);
  explain_losses(context, solution);
  solution.revisits = reconstruction.revisits;
  return solution;
}

}  // namespace lktrack::slam
