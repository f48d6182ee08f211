#include "options/telemetry_schema.hpp"

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "options/kinds.hpp"

namespace lktrack::options {
namespace {

Option log_option(const char* name, const char* help, LogOptions& log) {
  Option option = input_option(name, help, log.file);
  option.value = "FILE|auto";
  option.apply = [&log](const std::string& text) {
    log.is_own = lower_case(text) == "auto";
    log.file = log.is_own ? "" : text;
  };
  option.current = [&log, file = option.current] { return log.is_own ? io::Json("auto") : file(); };
  return std::move(option).needing_solve();
}

Option offset_option(const char* name, LogOptions& log) {
  return number_option(name, "SECONDS", "The log's time minus the video's [estimated]", log.offset, -1e7,
                       1e7);
}

void check_log(std::string_view name, const LogOptions& log, const JobOptions& job) {
  if (log.offset && !log.is_given()) throw UsageError(fmt::format("--{0}-offset needs --{0}", name));
  if (is_stream_name(log.file)) throw UsageError(fmt::format("--{} cannot read a pipe; name a file", name));
  if (log.is_own && (job.clip().empty() || is_stream_name(job.clip()))) {
    throw UsageError(fmt::format("--{} auto reads the video's own track, so it needs a video file; {}", name,
                                 job.kind == JobKind::solve ? "add --video" : "name the log instead"));
  }
}

}  // namespace

OptionGroup telemetry_group(TelemetryOptions& telemetry) {
  using enum JobKind;
  return {
      "IMU and GPS",
      {log_option("imu", "A gyro and accelerometer: EuRoC columns, .gcsv, or the video's own", telemetry.imu)
           .also_in({solve, stabilize}),
       input_option("imu-calibration", "The IMU's mounting or noise, from Kalibr or EuRoC",
                    telemetry.imu_calibration)
           .also_in({solve, stabilize}),
       offset_option("imu-offset", telemetry.imu).also_in({solve, stabilize}),
       log_option("gps", "Positions: DJI .srt, .gpx, a table, or the video's own", telemetry.gps)
           .also_in({solve}),
       offset_option("gps-offset", telemetry.gps).also_in({solve})}};
}

void check_telemetry(const JobOptions& job) {
  const auto& [imu, imu_calibration, gps] = job.telemetry;
  check_log("imu", imu, job);
  check_log("gps", gps, job);
  if (!imu_calibration.empty() && !imu.is_given()) throw UsageError("--imu-calibration needs --imu");
  if (job.output.exports.has(exports::ExportKind::geojson) && !gps.is_given())
    throw UsageError("--export geojson needs --gps, which places the path on the Earth");
  const world::Options& world = job.output.world;
  if (gps.is_given() && (world.ground || world.origin || world.scale))
    throw UsageError("--gps fixes the world, so --ground, --origin and --scale cannot; leave one side out");
  if (job.camera.turntable && (imu.is_given() || gps.is_given()))
    throw UsageError(
        "--turntable solves the camera against an object, whose motion --imu and --gps do not measure");
}

}  // namespace lktrack::options
