#include "pipeline/summary.hpp"

#include "io/json.hpp"
#include "io/text.hpp"

namespace lktrack {
namespace {

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json number_or_null(const std::optional<double>& number) {
  return number ? Json(*number) : Json();
}

Json position_json(const std::optional<video::Position>& position) {
  if (!position) return {};
  return position->is_time ? Json{{"seconds", position->seconds}} : Json{{"frame", position->frame}};
}

Json parameters_json(const JobOptions& options) {
  const TrackerOptions& tracker = options.tracker;
  const CameraOptions& camera = options.camera;
  return {{"max_features", tracker.max_features},
          {"window", tracker.window},
          {"levels", tracker.levels},
          {"pyramid_scale", tracker.pyramid_scale},
          {"max_iterations", tracker.max_iterations},
          {"epsilon", tracker.epsilon},
          {"termination", name_of(termination_names, tracker.termination)},
          {"min_eigenvalue", tracker.min_eigenvalue},
          {"motion_model", name_of(motion_model_names, tracker.motion_model)},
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
          {"readout", camera.readout_ms ? Json(*camera.readout_ms) : Json("auto")},
          {"loops", camera.loops}};
}

Json seconds_json(const StageSeconds& seconds) {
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
  Json json = {{"format_version", format_version},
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
               {"rmse", report.solved_frames > 0 ? Json(report.rmse) : Json()},
               {"devices",
                {{"decoder", text_or_null(report.decoder)},
                 {"tracker", text_or_null(report.tracker)},
                 {"solver", text_or_null(report.solver)}}},
               {"parameters", parameters_json(options)},
               {"camera", report.camera ? calibration_json(*report.camera) : Json()}};
  json.update(report.solution ? solution_json(*report.solution) : solution_json({}));
  json["warnings"] = report.warnings;
  json["errors"] = Json::array();
  for (const Failure& failure : report.failures) json["errors"].push_back(failure.message);
  json["seconds"] = seconds_json(report.seconds);
  return dump_json(json, 2);
}

}  // namespace lktrack
