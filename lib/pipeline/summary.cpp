#include "pipeline/summary.hpp"

#include "io/json.hpp"
#include "io/text.hpp"

namespace lktrack::pipeline {
namespace {

io::Json text_or_null(const std::string& text) {
  return text.empty() ? io::Json() : io::Json(text);
}

io::Json number_or_null(const std::optional<double>& number) {
  return number ? io::Json(*number) : io::Json();
}

io::Json position_json(const std::optional<video::Position>& position) {
  if (!position) return {};
  return position->is_time ? io::Json{{"seconds", position->seconds}} : io::Json{{"frame", position->frame}};
}

io::Json parameters_json(const JobOptions& options) {
  const tracking::TrackerOptions& tracker = options.tracker;
  const CameraOptions& camera = options.camera;
  return {{"max_features", tracker.max_features},
          {"window", tracker.window},
          {"levels", tracker.levels},
          {"pyramid_scale", tracker.pyramid_scale},
          {"max_iterations", tracker.max_iterations},
          {"epsilon", tracker.epsilon},
          {"termination", io::name_of(tracking::termination_names, tracker.termination)},
          {"min_eigenvalue", tracker.min_eigenvalue},
          {"motion_model", io::name_of(tracking::motion_model_names, tracker.motion_model)},
          {"points", text_or_null(options.points)},
          {"add_points", text_or_null(options.add_points)},
          {"mask", text_or_null(options.video.mask)},
          {"start", position_json(options.video.start)},
          {"end", position_json(options.video.end)},
          {"fps", number_or_null(options.video.fps)},
          {"timestamps", text_or_null(options.video.timestamps)},
          {"first_frame", options.video.first_frame},
          {"camera", text_or_null(camera.file)},
          {"focal", number_or_null(camera.focal)},
          {"fov", number_or_null(camera.fov)},
          {"focal_mm", number_or_null(camera.focal_mm)},
          {"sensor_width", number_or_null(camera.sensor_width)},
          {"zoom", camera.zoom},
          {"readout", camera.readout_ms ? io::Json(*camera.readout_ms) : io::Json("auto")},
          {"loops", camera.loops}};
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
                   {"frames", report.frames},
                   {"tracks", report.tracks},
                   {"observations", report.observations},
                   {"cuts", report.cuts},
                   {"solved_frames", report.solved_frames},
                   {"solved", report.solved_share()},
                   {"rmse", report.solved_frames > 0 ? io::Json(report.rmse) : io::Json()},
                   {"devices",
                    {{"decoder", text_or_null(report.decoder)},
                     {"tracker", text_or_null(report.tracker)},
                     {"solver", text_or_null(report.solver)}}},
                   {"parameters", parameters_json(options)},
                   {"camera", report.camera ? io::calibration_json(*report.camera) : io::Json()}};
  json.update(report.solution ? io::solution_json(*report.solution) : io::solution_json({}));
  json["warnings"] = report.warnings;
  json["errors"] = io::Json::array();
  for (const Failure& failure : report.failures) json["errors"].push_back(failure.message);
  json["seconds"] = seconds_json(report.seconds);
  return io::dump_json(json, 2);
}

}  // namespace lktrack::pipeline
