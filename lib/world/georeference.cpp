#include "world/georeference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "math/angles.hpp"
#include "sensors/geodesy.hpp"
#include "world/floor.hpp"
#include "world/path_fit.hpp"
#include "world/placement.hpp"

namespace lktrack::world {
namespace {

/// Beyond this sigma, the fixes do not show a turn of the world.
constexpr double max_turn_sigma = to_radians(5);
/// In metres. Older drones round their fixes to 11 m, which leaves half of this.
constexpr double max_gps_rmse = 10;

TimedPath path_of(const Solution& solution, int segment) {
  TimedPath path;
  for (const FramePose& pose : solution.frames) {
    if (pose.solved && pose.segment == segment)
      path.push_back({pose.time, pose.world_from_camera.translation});
  }
  return path;
}

/// Turns the fitted path about its own line, until `up` points as far up as it can.
void roll_upright(PathFit& fit, const Vec3d& up) {
  const Vec3d &axis = fit.weakest_axis, from = cross(axis, rotate_unit(fit.local_from_path.rotation, up)),
              to = cross(axis, {0, 0, 1});
  const double angle = std::atan2(dot(axis, cross(from, to)), dot(from, to));
  fit.local_from_path = Sim3d{from_rotation_vector(angle * axis), fit.centre, 1} * Sim3d{{}, -fit.centre, 1} *
                        fit.local_from_path;
}

class SegmentPlacer {
 public:
  SegmentPlacer(Solution& solution, int index, const GpsLog& log, const LogClock& clock)
      : solution_(solution),
        index_(index),
        segment_(solution.segments[index]),
        log_(log),
        clock_(clock),
        path_(path_of(solution, index)) {}

  /// The first segment to be placed sets the origin.
  void place(std::optional<Geodetic>& origin) {
    Geodetic about = origin.value_or(log_.fixes[log_.fixes.size() / 2].position);
    std::optional<PathFit> fit = fit_about(about);
    if (fit && !origin) {
      about = sensors::to_geodetic(about, std::array{fit->local_from_path * path_[0].position})[0];
      fit = fit_about(about);
    }
    if (!fit) return warn(obstacle_);
    origin = about;
    judge(*fit);
    move_segment(solution_, index_, fit->local_from_path);
    if (!keeps_scale_) segment_.scale_sigma = fit->scale_sigma;
    segment_.is_metric = true;
    segment_.world = {UpAxis::z};
    segment_.gps = std::make_shared<const GpsFit>(GpsFit{about, log_.heights, clock_, fixes_, fit->inliers,
                                                         fit->horizontal_rmse, fit->vertical_rmse,
                                                         to_degrees(fit->heading_sigma)});
  }

 private:
  void warn(std::string_view text) {
    solution_.warnings.push_back(fmt::format("--gps cannot place frames {} to {}: {}", segment_.first_frame,
                                             segment_.last_frame, text));
  }

  void doubt(std::string code, std::string message) {
    segment_.verdict = std::max(segment_.verdict, Verdict::doubtful);
    segment_.reasons.push_back(
        {std::move(code), std::move(message), segment_.first_frame, segment_.last_frame});
  }

  std::optional<PathFit> fit_about(const Geodetic& origin) {
    const std::vector<FixPair> pairs = pair_fixes(local_fixes(log_, origin), path_, clock_);
    fixes_ = static_cast<int>(pairs.size());
    std::optional<PathFit> fit = fit_path(pairs);
    if (!fit || !(fit->scale_sigma <= max_gps_scale_sigma)) {
      obstacle_ = explain(fit);
      return {};
    }
    free_scale_ = {fit->local_from_path.scale, fit->scale_sigma};
    keeps_scale_ = segment_.is_metric && segment_.scale_sigma.value_or(0) < fit->scale_sigma;
    KnownOfPath known{keeps_scale_};
    if (segment_.up_sigma_deg) known.up_sigma = to_radians(*segment_.up_sigma_deg);
    if (known.has_scale || known.up_sigma) fit = fit_path(pairs, known);
    if (fit && is_straight(*fit) && !segment_.up_sigma_deg) {
      const SegmentGeometry geometry(solution_, index_);
      const std::optional<Floor> floor = find_floor(geometry);
      roll_upright(*fit, floor ? floor->up : likely_up(geometry));
    }
    return fit;
  }

  static bool is_straight(const PathFit& fit) { return fit.weakest_sigma > max_turn_sigma; }

  std::string explain(const std::optional<PathFit>& fit) const {
    if (fixes_ < static_cast<int>(fewest_fix_pairs)) {
      return fmt::format(
          "{} has {} fixes in that time, and it takes {}; check that the log is this clip's, and "
          "--gps-offset",
          log_.name, fixes_, fewest_fix_pairs);
    }
    if (!fit) return "the flight is too short, since the camera or its fixes stay in one place";
    if (fit->horizontal_rmse > max_gps_rmse) {
      return fmt::format(
          "the path misses the fixes by {:.0f} m; check that the log is this clip's, and --gps-offset",
          fit->horizontal_rmse);
    }
    return fmt::format(
        "the flight is too short for fixes that scatter by {:.1f} m, which leave its scale uncertain by "
        "{:.0f}%; solve a longer stretch",
        fit->horizontal_rmse, std::min(100 * fit->scale_sigma, 100.0));
  }

  void judge(const PathFit& fit) {
    const Vec3d up = inverse_rotate_unit(fit.local_from_path.rotation, {0, 0, 1});
    const bool had_up = segment_.up_sigma_deg.has_value();
    if (!is_straight(fit)) {
      segment_.up_sigma_deg = to_degrees(fit.up_sigma);
    } else if (std::abs(fit.weakest_axis[2]) > 0.7) {
      doubt("gps_straight",
            "the flight goes too straight up or down for GPS to show north, so the heading is a guess; solve "
            "a stretch that also travels sideways");
    } else {
      doubt("gps_straight",
            "the flight is too straight for GPS to show the tilt about its line, so that is judged from the "
            "ground or from how the camera was held; solve a stretch with a turn, or add --imu");
    }
    const auto [scale, sigma] = free_scale_;
    if (fit.horizontal_rmse > max_gps_rmse || fit.inliers < 0.8 * fixes_) {
      doubt("gps_misfit",
            fmt::format("the path misses {} of its {} fixes widely, and the rest by {:.1f} m; it may have "
                        "drifted, or the log may be another clip's or on another clock",
                        fixes_ - fit.inliers, fixes_, fit.horizontal_rmse));
    } else if (segment_.is_metric &&
               std::abs(scale - 1) > 0.02 + 3 * std::hypot(sigma, segment_.scale_sigma.value_or(0))) {
      doubt("gps_misfit",
            fmt::format(
                "GPS makes the path {:.2f} times as long as the other sensors do; check their calibration",
                scale));
    } else if (!had_up && is_upside_down(SegmentGeometry(solution_, index_), up)) {
      // A mirrored track fits a level path exactly, from below.
      doubt("gps_misfit",
            "the camera comes out upside down, as it does if the log has latitude and longitude swapped; "
            "check them");
    }
  }

  Solution& solution_;
  int index_;
  Segment& segment_;
  const GpsLog& log_;
  LogClock clock_;
  TimedPath path_;
  int fixes_ = 0;
  std::pair<double, double> free_scale_;  ///< And its sigma, by GPS alone.
  bool keeps_scale_ = false;
  std::string obstacle_;
};

}  // namespace

void georeference(Solution& solution, const GpsLog& log) {
  std::vector<int> order(solution.segments.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int index) {
    return std::pair(solution.segments[index].motion == Motion::free, solution.segments[index].solved_frames);
  });
  if (order.empty()) return;
  const std::optional<LogClock> clock = find_gps_clock(
      log, path_of(solution, order[0]), solution.frames.front().time, solution.frames.back().time);
  if (!clock) {
    solution.warnings.push_back(
        fmt::format("--gps is not used, because {} is on another clock than the video, and the path's shape "
                    "does not show where in it the clip lies; give the seconds from its first fix to the "
                    "video's start as --gps-offset",
                    log.name));
    return;
  }
  std::optional<Geodetic> origin;
  for (const int index : order) SegmentPlacer(solution, index, log, *clock).place(origin);
}

}  // namespace lktrack::world
