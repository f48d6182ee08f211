#include "job_arguments.hpp"

#include "core/errors.hpp"
#include "io/output_file.hpp"
#include "io/result_reader.hpp"
#include "option_kinds.hpp"

namespace lktrack::app {
namespace {

using Kind = Option::Kind;

OptionGroup output_options(pipeline::OutputOptions& output) {
  Option out = output_option(
      "out", "Tracks as .csv, or tracks and path as .json; - is stdout [NAME.tracks.csv]", output.result);
  out.letter = 'o';
  const auto set_scale = [&output](const std::string& text) {
    const auto [tracks, metres] = split_at(text, '=', "A,B=METRES");
    const auto [first, second] = split_at(tracks, ',', "A,B=METRES");
    output.scale = {number_between<std::int64_t>(first, 0, INT64_MAX),
                    number_between<std::int64_t>(second, 0, INT64_MAX), number_between(metres, 1e-9, 1e9)};
    if (first == second) throw std::invalid_argument("must name two different tracks");
  };
  return {
      "Output",
      {out,
       output_option("trajectory", "The camera path: .csv, .json, .tum, .kitti or .chan [beside --out]",
                     output.trajectory),
       flag_option("no-solve", "Write only the tracks", output.solve, false),
       flag_option("no-tracks", "Write only the camera path", output.tracks, false),
       output_option("summary", "JSON: devices, parameters, camera, segments, warnings, seconds",
                     output.summary),
       output_option("save-camera", "The calibration, in a form that --camera reads", output.camera),
       {"scale", "A,B=METRES", "Set the scale from the distance between two tracks", Kind::text, set_scale}}};
}

OptionGroup export_options(pipeline::OutputOptions& output) {
  exports::ExportOptions& exports = output.exports;
  const auto add_export = [&exports](const std::string& text) {
    const auto [kind, path] = split_at(text, '=', "KIND=PATH");
    if (path.empty()) throw std::invalid_argument("must have a path after the =");
    exports.files.push_back({parse_choice<exports::ExportKind>(exports::export_kind_names, kind), path});
  };
  return {"Exports and pictures",
          {{"export", "KIND=PATH", "colmap, nerfstudio, blender, ply or stmap; may be repeated", Kind::list,
            add_export},
           number_option("segment", "N", "The segment to export [the largest]", output.segment, 0, 1'000'000),
           number_option("export-frames", "N", "The most images for colmap and nerfstudio", exports.frames, 2,
                         100'000),
           output_option("overlay", "An .mp4 with the tracks drawn in", exports.overlay),
           choice_option("overlay-colour", "What a trail's colour shows", exports.trail_colour,
                         exports::trail_colour_names),
           output_option("report", "One self-contained .html page", exports.report)}};
}

OptionGroup camera_options(pipeline::CameraOptions& camera) {
  const auto set_readout = [&camera](const std::string& text) {
    camera.readout_ms = text == "auto" ? std::nullopt : std::optional(number_between(text, 0.0, 1000.0));
  };
  return {"Camera (estimated if not given)",
          {input_option("camera", "A calibration: OpenCV, ROS, Kalibr, KITTI, COLMAP and more", camera.file),
           number_option("focal", "PX", "The focal length in pixels", camera.focal, 1.0, 1e7),
           number_option("fov", "DEG", "The horizontal field of view", camera.fov, 0.1, 175.0),
           number_option("focal-mm", "MM", "The focal length in millimetres", camera.focal_mm, 0.1, 1e5),
           number_option("sensor-width", "MM", "The sensor's width, for --focal-mm", camera.sensor_width, 0.1,
                         1e3),
           flag_option("zoom", "The focal length changes during the clip", camera.zoom),
           {"readout", "auto|MS", "The rolling shutter's time from top to bottom [auto]", Kind::number,
            set_readout},
           flag_option("no-loops", "Do not recognise places seen before", camera.loops, false)}};
}

Option position_option(const char* name, const char* help, std::optional<video::Position>& target) {
  return {name, "WHEN", help, Kind::text, [&target](const std::string& text) {
            try {
              target = video::parse_position(text);
            } catch (const UsageError&) {
              throw std::invalid_argument("must be a frame such as 120, or a time such as 4s or 1:05");
            }
          }};
}

OptionGroup frame_options(video::Options& video) {
  return {"Frames",
          {position_option("start", "The first frame: 120 is a frame, 4s and 1:05 are times", video.start),
           position_option("end", "The last frame, likewise", video.end),
           number_option("fps", "RATE", "Frames a second, replacing the clip's times [images: 30]", video.fps,
                         1e-3, 1e5),
           input_option("timestamps", "One time a frame, from a TUM, EuRoC or KITTI list", video.timestamps),
           number_option("first-frame", "N", "The number of the clip's first frame", video.first_frame,
                         std::int64_t{0}, io::max_frame_number / 2),
           input_option("mask", "Black is ignored: one image, or a sequence or video", video.mask)}};
}

OptionGroup tracking_options(pipeline::JobOptions& job) {
  namespace limits = tracking::tracker_limits;
  tracking::TrackerOptions& lk = job.tracker;
  return {
      "Tracking",
      {number_option("max-features", "N", "Tracks to keep alive", lk.max_features, 1, limits::max_points),
       input_option("points", "Track only these: CSV with x,y", job.points),
       input_option("add-points", "Track these too", job.add_points),
       number_option("window", "PX", "The side of the LK window, odd", lk.window, limits::min_window,
                     limits::max_window),
       number_option("levels", "N", "Pyramid levels; 0 chooses from the frame size", lk.levels, 0,
                     limits::max_levels),
       number_option("pyramid-scale", "RATIO", "From one level to the next", lk.pyramid_scale, 0.5, 0.9),
       number_option("max-iterations", "N", "On each level", lk.max_iterations, 1, limits::max_iterations),
       number_option("epsilon", "PX", "A smaller step has converged", lk.epsilon, 0.0, 1e3),
       choice_option("termination", "What ends a level", lk.termination, tracking::termination_names),
       number_option("min-eigenvalue", "VALUE", "Drop points with less texture", lk.min_eigenvalue, 0.0, 1e6),
       choice_option("motion-model", "translation is plain LK", lk.motion_model,
                     tracking::motion_model_names)}};
}

OptionGroup device_options(pipeline::JobOptions& job) {
  const auto set_tracker = [&job](const std::string& text) {
    job.tracker_device = io::to_lower_ascii(text);
    if (job.tracker_device != "auto" && job.tracker_device != "gpu" && job.tracker_device != "cpu" &&
        io::parse_whole<int>(text).value_or(-1) < 0) {
      throw std::invalid_argument("must be auto, gpu, cpu, or an index from lktrack devices");
    }
  };
  return {"Devices",
          {{"tracker", "auto|gpu|cpu|INDEX", "The OpenCL device [auto]", Kind::text, set_tracker},
           choice_option("solver", "The camera solver", job.solver, pipeline::solver_kind_names),
           choice_option("decoder", "The video decoder", job.video.decoder, video::decoder_names),
           number_option("threads", "N", "For decoding; 0 is one for each core", job.video.threads, 0, 256)}};
}

OptionGroup gate_options(pipeline::JobOptions& job) {
  return {"Quality gates (exit code 6)",
          {share_option("min-solved", "The least share of solved frames: 0.95 or 95%", job.min_solved),
           number_option("max-rmse", "PX", "The largest RMS reprojection error", job.max_rmse, 0.0, 1e6)}};
}

/// The first option given that needs the camera path, or null.
const char* option_needing_solve(const pipeline::JobOptions& job) {
  const pipeline::OutputOptions& output = job.output;
  for (const auto& [given, name] : {std::pair(!output.trajectory.empty(), "--trajectory"),
                                    {!output.tracks, "--no-tracks"},
                                    {!output.camera.empty(), "--save-camera"},
                                    {output.scale.has_value(), "--scale"},
                                    {!output.exports.files.empty(), "--export"},
                                    {!output.exports.report.empty(), "--report"},
                                    {job.min_solved.has_value(), "--min-solved"},
                                    {job.max_rmse.has_value(), "--max-rmse"}}) {
    if (given) return name;
  }
  return nullptr;
}

}  // namespace

std::vector<OptionGroup> job_option_groups(pipeline::JobOptions& job) {
  return {output_options(job.output), camera_options(job.camera), frame_options(job.video),
          tracking_options(job),      export_options(job.output), gate_options(job),
          device_options(job)};
}

std::vector<OptionGroup> job_option_groups(pipeline::JobOptions& job,
                                           const std::vector<std::string_view>& names) {
  std::vector<OptionGroup> groups = job_option_groups(job);
  for (OptionGroup& group : groups) {
    std::erase_if(group.options,
                  [&](const Option& option) { return std::ranges::count(names, option.name) == 0; });
  }
  std::erase_if(groups, [](const OptionGroup& group) { return group.options.empty(); });
  return groups;
}

void resolve_outputs(pipeline::JobOptions& job, const std::filesystem::path& default_out) {
  pipeline::OutputOptions& output = job.output;
  const char* needs_solve = option_needing_solve(job);
  if (!output.solve && needs_solve != nullptr) {
    throw UsageError(fmt::format("{} needs the camera path, which --no-solve leaves out", needs_solve));
  }
  if (output.result.empty()) output.result = default_out;
  const bool is_json = io::extension_of(output.result) == ".json";
  if (!is_json && io::extension_of(output.result) != ".csv" && !io::is_stream_name(output.result)) {
    throw UsageError(
        fmt::format("--out {}: the name must end in .csv or .json; --trajectory takes other formats",
                    output.result.string()));
  }
  if (is_json) return;
  if (io::is_stream_name(output.result) && io::extension_of(output.result).empty()) {
    if (!output.tracks && output.trajectory.empty()) output.trajectory = output.result;
    output.solve &= needs_solve != nullptr || !output.summary.empty();
  } else if (output.solve && output.trajectory.empty()) {
    output.trajectory = std::filesystem::path(output.result).replace_extension(".trajectory.csv");
  }
  if (!output.tracks) output.result.clear();
}

}  // namespace lktrack::app
