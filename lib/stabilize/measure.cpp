#include "stabilize/measure.hpp"

#include <algorithm>

#include "camera/projection.hpp"
#include "core/telemetry.hpp"
#include "stabilize/step_fit.hpp"

namespace lktrack::stabilize {
namespace {

/// Whether a reason of the verdict means that the solved motion may not be the picture's.
bool spoils_motion(const Reason& reason) {
  // These doubt the depths, the scale or the focal length, while the tracks fit the solve as they should.
  constexpr std::array<std::string_view, 5> harmless = {"weak_parallax", "scale_break", "weak_bridge",
                                                        "focal_unknown", "turning_object"};
  return std::ranges::count(harmless, reason.code) == 0;
}

/// Whether it speaks against the lens and the readout time too, and not only against the path.
bool spoils_camera(const Reason& reason) {
  constexpr std::array<std::string_view, 3> of_the_path = {"unstable", "hidden_travel", "second_motion"};
  return spoils_motion(reason) && std::ranges::count(of_the_path, reason.code) == 0;
}

/// Null unless the frame is solved, and no reason that `spoils` it covers it.
const FramePose* trusted_pose(const Solution& solution, std::int64_t frame, bool (*spoils)(const Reason&)) {
  const auto pose = std::ranges::lower_bound(solution.frames, frame, {}, &FramePose::frame);
  if (pose == solution.frames.end() || pose->frame != frame || !pose->solved || pose->is_carried)
    return nullptr;
  const bool is_doubted =
      std::ranges::any_of(solution.segments.at(pose->segment).reasons, [&](const Reason& reason) {
        return spoils(reason) && reason.first_frame <= frame && frame <= reason.last_frame;
      });
  return is_doubted ? nullptr : &*pose;
}

const GyroStep* gyro_step(const Solution& solution, std::int64_t frame) {
  if (!solution.imu) return nullptr;
  const auto step = std::ranges::lower_bound(solution.imu->steps, frame, {}, &GyroStep::frame);
  return step != solution.imu->steps.end() && step->frame == frame ? &*step : nullptr;
}

/// Whether the tracks gave the frame a pose, trusted or not. If they did not, a gyro is the better witness.
bool has_own_pose(const Solution& solution, std::int64_t frame) {
  return trusted_pose(solution, frame, [](const Reason&) { return false; }) != nullptr;
}

/// Sudden blur looks like a cut. It is none if the gyro has carried the camera through it.
bool is_bridged(const Solution& solution, std::int64_t cut) {
  return solution.imu && std::ranges::any_of(solution.imu->carried, [&](const auto& stretch) {
           return stretch[0] <= cut && cut <= stretch[1] + 1;
         });
}

/// A polynomial may fold back where it was not fitted, and a fisheye's corners may lie behind the camera.
bool covers_picture(const Camera& lens) {
  const Vec2d centre{lens.cx, lens.cy};
  return std::ranges::all_of(border_pixels(lens, 3), [&](const Vec2d& pixel) {
    Vec3d ray;
    return unproject(lens, centre + 1.03 * (pixel - centre), ray) && squared_norm(ray) < 100;
  });
}

/// A shot has one lens, so that its picture never jumps: that of its largest trusted segment, if it has one.
Shot begin_shot(const Solution& solution, const CameraSetup& setup, std::int64_t first, std::int64_t end) {
  CameraEstimate best{.camera = setup.camera, .readout_seconds = setup.readout_seconds.value_or(0)};
  std::vector<std::int64_t> counts(solution.segments.size());
  for (auto row = std::ranges::lower_bound(solution.frames, first, {}, &FramePose::frame);
       row != solution.frames.end() && row->frame < end; ++row) {
    if (trusted_pose(solution, row->frame, spoils_camera) != nullptr) ++counts[row->segment];
  }
  if (const auto most = std::ranges::max_element(counts); most != counts.end() && *most > 0)
    best = solution.segments[most - counts.begin()].calibration;
  Shot shot;
  shot.lens = best.camera;
  shot.readout = setup.readout_reversed ? -best.readout_seconds : best.readout_seconds;
  shot.reads_along_x = setup.readout_along_x;
  // Less and less of the distortion is kept, until the lens has a ray for every pixel.
  for (int round = 0; round < 20 && !covers_picture(shot.lens); ++round) {
    for (double& coefficient : shot.lens.distortion) coefficient *= 0.9;
  }
  if (!covers_picture(shot.lens)) shot.lens.model = CameraModel::pinhole;
  return shot;
}

const Observation* find_track(const FrameTracks* frame, std::int64_t id) {
  if (frame == nullptr) return nullptr;
  const auto found = std::ranges::lower_bound(frame->observations, id, {}, &Observation::track_id);
  return found != frame->observations.end() && found->track_id == id ? &*found : nullptr;
}

using TrackRays = std::vector<std::pair<std::int64_t, Vec3d>>;

/// As in the solver, each point is moved back by its track's velocity times its line's delay.
TrackRays rays_of(const Shot& shot, const FrameTracks* before, const FrameTracks& frame,
                  const FrameTracks* after) {
  TrackRays rays;
  for (const Observation& seen : frame.observations) {
    Vec2d pixel{seen.x, seen.y};
    const Observation *earlier = find_track(before, seen.track_id), *later = find_track(after, seen.track_id);
    const double seconds =
        (later != nullptr ? after : &frame)->time - (earlier != nullptr ? before : &frame)->time;
    const Observation &from = earlier != nullptr ? *earlier : seen, &to = later != nullptr ? *later : seen;
    if (seconds > std::abs(shot.readout) / 2)
      pixel -= Vec2d{to.x - from.x, to.y - from.y} * (shot.delay_of(pixel) * shot.readout / seconds);
    if (Vec3d ray; unproject(shot.lens, pixel, ray)) rays.emplace_back(seen.track_id, ray);
  }
  return rays;
}

std::vector<RayPair> shared_rays(const TrackRays& previous, const TrackRays& current) {
  std::vector<RayPair> pairs;
  auto earlier = previous.begin();
  for (const auto& [id, ray] : current) {
    while (earlier != previous.end() && earlier->first < id) ++earlier;
    if (earlier != previous.end() && earlier->first == id) pairs.push_back({earlier->second, ray});
  }
  return pairs;
}

/// A solved step, whose homography waits for the depths of its neighbours.
struct SolvedStep {
  int segment = -1;
  SE3d previous_from_current;
  double previous_zoom = 1, zoom = 1;  ///< Each frame's focal length over that of the shot's lens.
  double inverse_depth = 0;
};

Vec3d zoomed_ray(const Vec3d& ray, double zoom) {
  return {ray[0] / zoom, ray[1] / zoom, 1};
}

SolvedStep solved_step(const Shot& shot, const FramePose& previous, const FramePose& current,
                       std::vector<RayPair> pairs) {
  SolvedStep step{current.segment, inverse(previous.world_from_camera) * current.world_from_camera,
                  previous.focal / shot.lens.fx, current.focal / shot.lens.fx};
  for (RayPair& pair : pairs)
    pair = {zoomed_ray(pair.previous, step.previous_zoom), zoomed_ray(pair.current, step.zoom)};
  step.inverse_depth = typical_inverse_depth(pairs, step.previous_from_current);
  return step;
}

/// The typical depth changes as tracks come and go, which would pass for shake. So it is averaged over a
/// second, and long steps, which measure it best, count most.
double steady_inverse_depth(const Shot& shot, const std::vector<SolvedStep>& steps, std::size_t at) {
  constexpr double reach = 0.5;
  double sum = 0, weights = 0;
  for (const int direction : {-1, 1}) {
    for (std::size_t i = at + (direction > 0 ? 1 : 0); i < steps.size(); i += direction) {
      const double nearness = 1 - std::abs(shot.frames[i].time - shot.frames[at].time) / reach;
      if (nearness <= 0 || steps[i].segment != steps[at].segment) break;
      const double weight = nearness * squared_norm(steps[i].previous_from_current.translation);
      sum += weight * steps[i].inverse_depth;
      weights += weight;
    }
  }
  return weights > 0 ? std::max(sum / weights, 0.0) : 0;
}

void fill_solved_steps(Shot& shot, const std::vector<SolvedStep>& steps) {
  const auto scaling = [](double zoom) { return Mat3d{zoom, 0, 0, 0, zoom, 0, 0, 0, 1}; };
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (shot.frames[i].basis != Basis::solve) continue;
    const auto& [rotation, translation] = steps[i].previous_from_current;
    shot.frames[i].previous_from_this =
        scaling(steps[i].previous_zoom) *
        homography_of(rotation, steady_inverse_depth(shot, steps, i) * translation) *
        scaling(1 / steps[i].zoom);
  }
}

/// Into the shot's last frame.
void measure_unsolved_step(const Solution& solution, const std::vector<RayPair>& pairs, Shot& shot) {
  FrameMotion& motion = shot.frames.back();
  const GyroStep* gyro = gyro_step(solution, motion.frame);
  const std::optional<Move> move = fit_move(pairs, 1 / shot.lens.fx);
  if (gyro != nullptr && !(move && has_own_pose(solution, motion.frame))) {
    motion.basis = Basis::gyro;
    motion.previous_from_this = to_matrix3(gyro->previous_from_this);
  } else if (move) {
    motion.basis = Basis::tracks;
    motion.previous_from_this = homography_of(*move);
  }
}

/// The camera's velocity is the mean over the steps on both sides of a frame.
void fill_sweeps(Shot& shot) {
  for (std::size_t at = 0; at < shot.frames.size(); ++at) {
    Move sum;
    double seconds = 0;
    for (std::size_t i = at; i < std::min(at + 2, shot.frames.size()); ++i) {
      if (shot.frames[i].basis == Basis::none) continue;
      sum += move_of(shot.frames[i].previous_from_this);
      seconds += shot.frames[i].time - shot.frames[i - 1].time;
    }
    if (seconds > std::abs(shot.readout) / 2) shot.frames[at].sweep = sum * (shot.readout / seconds);
  }
}

}  // namespace

std::vector<Shot> measure_shots(const Solution& solution, const CameraSetup& setup,
                                const std::vector<std::int64_t>& cuts, io::TrackSpool& tracks) {
  std::vector<Shot> shots;
  tracks.rewind();
  for (std::optional<FrameTracks> next = tracks.next(); next;) {
    const auto cut = std::find_if_not(std::ranges::upper_bound(cuts, next->frame), cuts.end(),
                                      [&](std::int64_t frame) { return is_bridged(solution, frame); });
    const std::int64_t end = cut != cuts.end() ? *cut : INT64_MAX;
    Shot& shot = shots.emplace_back(begin_shot(solution, setup, next->frame, end));
    std::vector<SolvedStep> steps;
    FrameTracks before;
    TrackRays rays_before;
    const FramePose* pose_before = nullptr;
    while (next && next->frame < end) {
      FrameTracks frame = std::move(*next);
      next = tracks.next();
      TrackRays rays = rays_of(shot, &before, frame, next && next->frame < end ? &*next : nullptr);
      std::vector<RayPair> pairs = shared_rays(rays_before, rays);
      const FramePose* pose = trusted_pose(solution, frame.frame, spoils_motion);
      FrameMotion& motion = shot.frames.emplace_back();
      motion.frame = frame.frame;
      motion.time = frame.time;
      steps.emplace_back();
      if (pose != nullptr && pose_before != nullptr && pose->segment == pose_before->segment) {
        motion.basis = Basis::solve;
        steps.back() = solved_step(shot, *pose_before, *pose, std::move(pairs));
      } else if (steps.size() > 1) {
        measure_unsolved_step(solution, pairs, shot);
      }
      before = std::move(frame);
      rays_before = std::move(rays);
      pose_before = pose;
    }
    fill_solved_steps(shot, steps);
    fill_sweeps(shot);
  }
  return shots;
}

}  // namespace lktrack::stabilize
