#include "pipeline/summary.hpp"

#include "io/json.hpp"
#include "io/text.hpp"
#include "options/queries.hpp"

namespace lktrack::pipeline {
namespace {

io::Json text_or_null(const std::string& text) {
  return text.empty() ? io::Json() : io::Json(text);
}

io::Json seconds_json(const StageSeconds& seconds) {
  return {{"open_input", seconds.open_input},
          {"open_tracker", seconds.open_tracker},
          {"open_solver", seconds.open_solver},
          {"decode", seconds.decode},
          {"track", seconds.track},
          {"solve", seconds.solve},
          {"write", seconds.write},
          {"export", seconds.exports},
          {"total", seconds.total}};
}

io::Json devices_json(const JobReport& report) {
  return {{"decoder", text_or_null(report.decoder)},
          {"tracker", text_or_null(report.tracker)},
          {"solver", text_or_null(report.solver)}};
}

io::Json solve_members(const JobOptions& options, const JobReport& report) {
  io::Json json = {{"tracks", report.tracks},
                   {"observations", report.observations},
                   {"cuts", report.cuts},
                   {"solved_frames", report.solved_frames},
                   {"solved", report.solved_share()},
                   {"rmse", report.solved_frames > 0 ? io::Json(report.rmse) : io::Json()},
                   {"devices", devices_json(report)},
                   {"parameters", options::parameters_json(options)},
                   {"camera", report.camera ? io::calibration_json(*report.camera) : io::Json()}};
  if (report.dropped_frames) json["dropped_frames"] = *report.dropped_frames;
  json.update(report.solution ? io::solution_json(*report.solution) : io::solution_json({}));
  return json;
}

io::Json choice_members(const JobOptions& options, const JobReport& report) {
  io::Json json = options.kind == options::JobKind::plane
                      ? io::Json{{"solved_frames", report.solved_frames}, {"solved", report.solved_share()}}
                      : io::Json{{"tracks", report.tracks}, {"visible", report.visible_share()}};
  json["devices"] = devices_json(report);
  json["parameters"] = options::parameters_json(options);
  return json;
}

io::Json steady_json(const SteadyReport& steady, bool has_gyro) {
  io::Json json = {
      {"crop", steady.crop},
      {"codec", steady.codec},
      {"frames",
       {{"solve", steady.solved_frames}, {"tracks", steady.tracked_frames}, {"none", steady.unknown_frames}}},
      {"seconds",
       {{"path", steady.path_seconds},
        {"decode", steady.decode_seconds},
        {"warp", steady.warp_seconds},
        {"encode", steady.encode_seconds}}}};
  if (has_gyro) json["frames"]["gyro"] = steady.gyro_frames;
  return json;
}

}  // namespace

std::string_view lktrack_version() {
  return LKTRACK_VERSION;
}

std::string format_summary(const JobOptions& options, const JobReport& report) {
  io::Json json = {{"format_version", io::format_version},
                   {"version", lktrack_version()},
                   {"input", options.input.string()},
                   {"exit_code", static_cast<int>(report.outcome())},
                   {"width", report.clip.width},
                   {"height", report.clip.height},
                   {"frames", report.frames}};
  json.update(options::follows_choice(options.kind) ? choice_members(options, report)
                                                    : solve_members(options, report));
  if (report.steady) json["stabilization"] = steady_json(*report.steady, options.telemetry.imu.is_given());
  json["warnings"] = report.warnings;
  json["errors"] = io::Json::array();
  for (const Failure& failure : report.failures) json["errors"].push_back(failure.message);
  json["seconds"] = seconds_json(report.seconds);
  return io::dump_json(json, 2);
}

}  // namespace lktrack::pipeline
