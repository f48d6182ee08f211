#include "slam/finalize/solution_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "math/statistics.hpp"
#include "slam/inertial/fusion.hpp"
#include "slam/verification/still_tracks.hpp"
#include "slam/verification/track_fit.hpp"
#include "slam/verification/verdict.hpp"
#include "world/georeference.hpp"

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
  if (std::ranges::any_of(point.observations, &KeyframeObservation::camera))
    widest = std::max(widest, norm(map.other_cameras[0].cam_from_body.translation) / norm(first));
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

void add_warnings(const Reconstruction& shot, Solution& solution) {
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
  if (shot.findings.has_overlay)
    warn("what stands still in the picture, such as text or a bonnet, is left out of the solve");
  if (shot.findings.has_zoom) warn("the lens zooms, so each frame has its own focal length, as with --zoom");
  const Camera& camera = segment.calibration.camera;
  if (shot.findings.has_squeeze)
    warn(fmt::format("the picture is squeezed: a pixel is {:.3f} times as wide as it is high",
                     camera.fy / camera.fx));
  for (const Reason& reason : segment.reasons) solution.warnings.push_back(describe(reason));
}

/// From a map's coordinates to its segment's.
Vec3d in_segment(const FinishedMap& finished, const Vec3d& point) {
  const FinalPose& origin = finished.poses.front();
  const Vec3d offset = point - origin.world_from_cam.translation;
  const double scale = finished.map.is_metric ? 1 : origin.typical_rho;
  return scale * rotate_unit(conjugate(origin.world_from_cam.rotation), offset) + Vec3d{};  // Never −0.
}

/// Call it before the shot's segments are added.
void add_residuals(const Context& context, const Reconstruction& shot, Solution& solution) {
  const std::vector<bool> is_still = find_still_tracks(context, shot.first_frame, shot.end_frame);
  for (const auto& [track, fit] : fit_tracks(context, shot)) {
    TrackResidual& row = solution.residuals.emplace_back(
        TrackResidual{context.frames.track_id(track), static_cast<int>(solution.segments.size()) + fit.map,
                      context.frames.number(fit.first_frame), context.frames.number(fit.last_frame),
                      fit.observations, fit.rmse});
    if (fit.map < 0) continue;
    const FinishedMap& finished = shot.maps[fit.map];
    // A tracker's slip is small or brief. What misses widely for long has moved.
    const bool moves = fit.rmse > finished.map.inlier_distance() &&
                       fit.observations >= context.options.finalize.min_moving_observations;
    const bool is_trusted = context.is_trusted(track) && finished.map.find_inlier(track) != nullptr;
    const bool is_overlay = !is_trusted && is_still[track] &&
                            (!fit.is_inlier || shot.findings.has_overlay || context.setup.turntable);
    row.role = is_overlay                    ? TrackRole::overlay
               : fit.is_inlier || is_trusted ? TrackRole::scene
               : moves                       ? TrackRole::moving
                                             : TrackRole::outlier;
    if (row.role == TrackRole::scene && fit.position) row.position = in_segment(finished, *fit.position);
  }
}

void add_segment(const Context& context, const Reconstruction& shot, const FinishedMap& finished,
                 Solution& solution) {
  const int id = static_cast<int>(solution.segments.size());
  const FinalPose& origin = finished.poses.front();
  const Quaterniond turn = conjugate(origin.world_from_cam.rotation);
  Segment segment{context.frames.number(origin.frame),
                  context.frames.number(finished.poses.back().frame),
                  std::ssize(finished.poses),
                  static_cast<int>(finished.map.keyframes.size()),
                  Motion::stationary,
                  finished.calibration};
  segment.is_metric = finished.map.is_metric;
  double squares = 0, inliers = 0;
  for (const FinalPose& pose : finished.poses) {
    FramePose& row = solution.frames[pose.frame];
    row = {row.frame,
           row.time,
           true,
           id,
           pose.motion,
           {unit(turn * pose.world_from_cam.rotation), in_segment(finished, pose.world_from_cam.translation)},
           pose.focal,
           pose.fit.inliers,
           pose.fit.rmse};
    segment.motion = std::max(segment.motion, pose.motion);
    squares += pose.fit.inliers * pose.fit.rmse * pose.fit.rmse;
    inliers += pose.fit.inliers;
  }
  segment.rmse = std::sqrt(squares / inliers);
  std::vector<double> parallaxes;
  for (SolvedLandmark& landmark : landmarks_of(context, finished.map)) {
    landmark.segment = id;
    landmark.position = in_segment(finished, landmark.position);
    parallaxes.push_back(landmark.parallax_deg);
    solution.landmarks.push_back(std::move(landmark));
  }
  segment.median_parallax_deg = median(parallaxes);
  judge_segment(context, shot, finished, segment);
  solution.segments.push_back(segment);
  ++context.stats.finalize.segments;
  context.log("segment {}: frames {} to {}, {}, {:.2f} px", id, segment.first_frame, segment.last_frame,
              motion_names[static_cast<int>(segment.motion)], segment.rmse);
  add_warnings(shot, solution);
}

/// A track of the scene that has a landmark gets its position, so that all the outputs agree.
void share_positions(Solution& solution) {
  for (const SolvedLandmark& point : solution.landmarks) {
    for (const std::int64_t id : point.track_ids) {
      const auto row = std::ranges::lower_bound(solution.residuals, id, {}, &TrackResidual::track_id);
      if (row == solution.residuals.end() || row->track_id != id) continue;
      if (row->role == TrackRole::scene && row->segment == point.segment) row->position = point.position;
    }
  }
}

void explain_losses(const Context& context, Solution& solution) {
  const FrameStore& frames = context.frames;
  for (int frame = 0; frame < frames.size(); ++frame) {
    if (solution.frames[frame].solved) continue;
    const char* scarce = context.setup.has_chosen_tracks
                             ? "too few tracks were given or asked for"
                             : "too few tracks: the picture is dark, blurred, bare or masked";
    const char* reason = frames.size() == 1 ? "one frame shows no motion"
                         : frames.keypoints(frame).size() < context.options.finalize.few_tracks
                             ? scarce
                             : "the tracks are too short, or agree on no one motion of the camera";
    const bool continues =
        frame > 0 && !solution.frames[frame - 1].solved && solution.losses.back().reason == reason;
    if (!continues) solution.losses.push_back({frames.number(frame), 0, reason});
    solution.losses.back().last_frame = frames.number(frame);
    if (reason == scarce && frame + 1 < frames.size() && frames.is_cut(frame + 1)) {
      solution.losses.back().reason =
          "too few tracks before a new shot: a dissolve, a fade, or a dark or bare picture";
    }
  }
}

}  // namespace

Solution build_solution(const Context& context, const std::vector<Reconstruction>& shots,
                        const Telemetry* telemetry) {
  Solution solution;
  solution.frames.resize(context.frames.size());
  for (int frame = 0; frame < context.frames.size(); ++frame) {
    solution.frames[frame].frame = context.frames.number(frame);
    solution.frames[frame].time = context.frames.time(frame);
  }
  for (const Reconstruction& shot : shots) {
    if (context.setup.measures_tracks) add_residuals(context, shot, solution);
    for (const FinishedMap& each : shot.maps) add_segment(context, shot, each, solution);
    solution.revisits.insert(solution.revisits.end(), shot.revisits.begin(), shot.revisits.end());
  }
  std::ranges::sort(solution.residuals, {}, &TrackResidual::track_id);
  share_positions(solution);
  if (telemetry != nullptr && telemetry->imu) {
    inertial::fuse_imu(solution, *telemetry->imu, context.setup,
                       [&](int frame) { return context.frames.is_cut(frame); });
  }
  if (telemetry != nullptr && telemetry->gps) world::georeference(solution, *telemetry->gps);
  explain_losses(context, solution);
  judge_solution(context, solution);
  return solution;
}

}  // namespace lktrack::slam
