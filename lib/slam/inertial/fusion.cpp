#include "slam/inertial/fusion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "slam/inertial/joined_segments.hpp"
#include "world/floor.hpp"
#include "world/placement.hpp"

namespace lktrack::slam::inertial {
namespace {

/// The turn that made the clip upright, which the setup knows as the direction of the sensor's readout.
Quaterniond upright_from_stored(const CameraSetup& setup) {
  const int degrees = (setup.readout_along_x ? 270 : 0) + (setup.readout_reversed ? 180 : 0);
  return from_rotation_vector(Vec3d{0, 0, to_radians(degrees)});
}

std::vector<GyroStep> gyro_steps(const Solution& solution, const MountedImu& imu) {
  std::vector<GyroStep> steps;
  for (std::size_t i = 1; i < solution.frames.size(); ++i) {
    const double start = solution.frames[i - 1].time, end = solution.frames[i].time;
    if (imu.covers(start, end)) steps.push_back({solution.frames[i].frame, imu.turn(start, end)});
  }
  return steps;
}

class Fusion {
 public:
  Fusion(Solution& solution, const ImuLog& log, GyroAlignment gyro, const Options& options)
      : solution_(solution), log_(log), gyro_(std::move(gyro)), options_(options) {}

  void run(const std::function<bool(int)>& is_cut) {
    for (int segment = 0; segment < std::ssize(solution_.segments); ++segment) {
      if (!gyro_.agrees[segment])
        warn(segment,
             "the solved turns are not the gyro's, so it is not used there; the solve may follow something "
             "that moves");
    }
    const bool is_mounted = to_radians(gyro_.fit.mounting_sigma_deg) <= options_.max_mounting_sigma;
    if (!is_mounted) {
      solution_.warnings.push_back(fmt::format(
          "--imu: the camera turns almost about one axis only, which leaves the mounting about it "
          "open{}; give --imu-calibration",
          log_.has_force ? ", so the accelerometer is not used" : ""));
    }
    for (const Chain& chain : carry_orientations(solution_, gyro_, is_cut, options_))
      complete(chain, is_mounted && log_.has_force);
    drop_empty_segments(solution_);
    gyro_.fit.steps = gyro_steps(solution_, gyro_.imu);
    std::ranges::sort(gyro_.fit.carried);
    warn_of_carried_frames();
    solution_.imu = std::make_shared<const ImuFit>(std::move(gyro_.fit));
  }

 private:
  void warn(int index, std::string_view text) {
    const Segment& segment = solution_.segments[index];
    solution_.warnings.push_back(
        fmt::format("--imu: frames {} to {}: {}", segment.first_frame, segment.last_frame, text));
  }

  void complete(const Chain& chain, bool uses_force) {
    ImuCalibration calibration = log_.calibration;
    if (gyro_.fit.mounting != Provenance::given) calibration.camera_from_imu.reset();
    const std::optional<MetricFit> fit =
        uses_force ? fit_metres(solution_, chain, gyro_.imu, calibration, options_) : std::nullopt;
    const bool is_reckoned = join_segments(solution_, chain, fit, options_);
    for (const auto& [before, after, joins] : chain.bridges) {
      if (after == before + 1) continue;
      gyro_.fit.carried.push_back({solution_.frames[before + 1].frame, solution_.frames[after - 1].frame});
      interpolates_ |= !is_reckoned && solution_.frames[before + 1].motion == Motion::free;
    }
    const int segment = chain.segments[0];
    if (uses_force && !fit)
      warn(segment, "the log covers too little of them to give their scale, or which way is up");
    if (!fit) return;
    if (fit->is_reversed) warn(segment, "the accelerometer points down at rest, so its sign is reversed");
    if (!solution_.segments[segment].is_metric) warn_of_scale(segment, *fit);
    level(segment, *fit);
  }

  void warn_of_scale(int segment, const MetricFit& fit) {
    double sigma = INFINITY;
    for (const auto& [part, scale] : fit.scales) {
      if (scale.metres > 0) sigma = std::min(sigma, scale.sigma);
    }
    warn(segment,
         fit.scales.empty()
             ? "the camera does not travel, so there is no scale to measure, and the units stay arbitrary"
             : fmt::format("the motion {}, so the units stay arbitrary; it takes some seconds of speeding up "
                           "and slowing down",
                           sigma < 0.5 ? fmt::format("shows the scale only to ±{:.0f}%", 100 * sigma)
                                       : "does not show the scale"));
  }

  void level(int index, const MetricFit& fit) {
    const double sigma = std::hypot(fit.up_sigma, to_radians(gyro_.fit.mounting_sigma_deg));
    if (!(sigma <= options_.max_up_sigma)) return warn(index, "the motion does not show which way is up");
    const world::SegmentGeometry geometry(solution_, index);
    const world::Floor under_camera{fit.up, dot(fit.up, geometry.poses[0].translation)};
    world::move_segment(solution_, index, Sim3d::from(world::upright_from_world(geometry, under_camera)));
    Segment& segment = solution_.segments[index];
    segment.world = {UpAxis::z};
    segment.up_sigma_deg = to_degrees(sigma);
    // Only a measured scale proves the accelerometer's sign.
    if (!segment.scale_sigma && world::is_upside_down(geometry, fit.up))
      warn(index, "the camera comes out upside down; if it was not, negate the accelerometer's values");
  }

  void warn_of_carried_frames() {
    const auto& carried = gyro_.fit.carried;
    if (carried.empty()) return;
    std::int64_t count = 0;
    for (const auto& [first, last] : carried) count += last - first + 1;
    solution_.warnings.push_back(fmt::format(
        "--imu carries the camera through {} frame{} that the picture does not pose ({} to {}{}){}", count,
        count == 1 ? "" : "s", carried[0][0], carried[0][1], carried.size() > 1 ? ", and more" : "",
        interpolates_ ? "; the gyro gives the orientation there, and the position is interpolated" : ""));
  }

  Solution& solution_;
  const ImuLog& log_;
  GyroAlignment gyro_;
  const Options& options_;
  bool interpolates_ = false;
};

}  // namespace

void fuse_imu(Solution& solution, const ImuLog& log, const CameraSetup& setup,
              const std::function<bool(int)>& is_cut, const Options& options) {
  if (solution.frames.empty()) return;
  const auto fuse = [&](const ImuLog& rates) {
    const ImuSignal signal(rates.samples);
    const Stabiliser stabiliser(rates.stabiliser, upright_from_stored(setup));
    if (std::optional<GyroAlignment> gyro =
            align_gyro(solution, rates, signal, stabiliser, options, solution.warnings))
      Fusion(solution, rates, std::move(*gyro), options).run(is_cut);
  };
  try {
    fuse(log);
  } catch (const RatesInDegrees&) {
    ImuLog converted = log;
    for (ImuSample& sample : converted.samples) sample.rate = to_radians(1) * sample.rate;
    solution.warnings.push_back(fmt::format(
        "--imu: the rates in {} are 57 times the camera's, so they are taken as degrees a second", log.name));
    fuse(converted);
  }
}

}  // namespace lktrack::slam::inertial
