// Every option of a job: its name, kind, range and help. Its default is that of the field it is bound to.

#include <algorithm>

#include "options/schema.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "export/exports.hpp"
#include "io/result_reader.hpp"
#include "options/choice_schema.hpp"
#include "options/finish_schema.hpp"
#include "options/kinds.hpp"
#include "options/rig_schema.hpp"
#include "options/stabilize_schema.hpp"
#include "options/telemetry_schema.hpp"

namespace lktrack::options {
namespace {

using Kind = Option::Kind;
using Role = OptionGroup::Role;
using enum JobKind;

Option size_option(std::optional<std::array<int, 2>>& size) {
  const auto set = [&size](const std::string& text) {
    const std::string lower = lower_case(text);
    const auto [width, height] = split_at(lower, 'x', "WxH, such as 1920x1080");
    size = {number_between(width, 1, video::max_frame_side),
            number_between(height, 1, video::max_frame_side)};
  };
  return {"size",     "WxH", "The size of the frames; JSON and --video have their own",
          Kind::text, set,   [&size] { return size ? io::Json(*size) : io::Json(); }};
}

Option readout_option(std::optional<double>& readout_ms) {
  const auto set = [&readout_ms](const std::string& text) {
    readout_ms = text == "auto" ? std::nullopt : std::optional(number_between(text, 0.0, 1000.0));
  };
  const auto get = [&readout_ms] { return readout_ms ? io::Json(*readout_ms) : io::Json("auto"); };
  return Option{"readout",    "auto|MS", "The rolling shutter's time from top to bottom [auto]",
                Kind::number, set,       get}
      .with_choices({"auto"});
}

Option position_option(const char* name, const char* help, std::optional<video::Position>& target) {
  const auto set = [&target](const std::string& text) {
    try {
      target = video::parse_position(text);
    } catch (const UsageError&) {
      throw std::invalid_argument("must be a frame such as 120, or a time such as 4s or 1:05");
    }
  };
  const auto get = [&target]() -> io::Json {
    if (!target) return {};
    return target->is_time ? io::Json{{"seconds", target->seconds}} : io::Json{{"frame", target->frame}};
  };
  return {name, "WHEN", help, Kind::text, set, get};
}

Option export_option(std::vector<exports::ExportFile>& files) {
  Option option = kinds_of_file_option("export", "", files, exports::export_kind_names);
  option.help = fmt::format("{}; may be repeated", fmt::join(exports::export_kind_names, ", "));
  option.files = [&files] { return exports::export_paths(files); };
  return option;
}

Option tracker_option(std::string& device) {
  const std::vector<std::string> words = {"auto", "gpu", "cpu"};
  const auto set = [&device, words](const std::string& text) {
    device = lower_case(text);
    if (std::ranges::count(words, device) == 0 && parse_whole<int>(text).value_or(-1) < 0) {
      throw std::invalid_argument("must be auto, gpu, cpu, or an index from lktrack devices");
    }
  };
  const auto get = [&device] { return io::Json(device); };
  return Option{"tracker", "auto|gpu|cpu|INDEX", "The OpenCL device [auto]", Kind::text, set, get}
      .with_choices(words);
}

OptionGroup output_group(OutputOptions& output) {
  return {"Output",
          {output_option("out", "Tracks as .csv, or tracks and path as .json; - is stdout [NAME.tracks.csv]",
                         output.result)
               .with_letter('o'),
           output_option("out", "The same as --trajectory; - is stdout", output.result)
               .with_letter('o')
               .only_in({solve}),
           output_option("trajectory", "The camera path: .csv, .json, .tum, .kitti or .chan [beside --out]",
                         output.trajectory)
               .needing_solve()
               .also_in({solve}),
           flag_option("no-solve", "Write only the tracks", output.solve),
           flag_option("no-tracks", "Write only the camera path", output.tracks).needing_solve(),
           output_option("summary", "JSON: devices, parameters, camera, segments, warnings, seconds",
                         output.summary)
               .also_in({solve}),
           output_option("save-camera", "The calibration, in a form that --camera reads", output.camera)
               .needing_solve()
               .also_in({solve}),
           output_option("residuals", "CSV: the error, role and 3D point of each track", output.residuals)
               .needing_solve()
               .also_in({solve}),
           output_option("save-frame", "The first gray frame, as .pgm or .png", output.first_frame)
               .only_in({probe})},
          Role::outputs};
}

OptionGroup live_group(bool& live) {
  return {"Live",
          {flag_option("live", "Print a provisional pose for each frame at once, as a line of JSON", live)
               .only_in({track})}};
}

OptionGroup camera_group(CameraOptions& camera) {
  return {"Camera (estimated if not given)",
          {input_option("camera", "A calibration: OpenCV, ROS, Kalibr, KITTI, COLMAP and more", camera.file)
               .also_in({solve, probe, stabilize}),
           number_option("focal", "PX", "The focal length in pixels", camera.focal, 1.0, 1e7)
               .also_in({solve, probe, stabilize}),
           number_option("fov", "DEG", "The horizontal field of view", camera.fov, 0.1, 175.0)
               .also_in({solve, probe, stabilize}),
           number_option("focal-mm", "MM", "The focal length in millimetres", camera.focal_mm, 0.1, 1e5)
               .also_in({solve, probe, stabilize}),
           number_option("sensor-width", "MM", "The sensor's width, for --focal-mm", camera.sensor_width, 0.1,
                         1e3)
               .also_in({solve, probe, stabilize}),
           flag_option("refine-camera", "Let the footage correct the given calibration", camera.refine)
               .also_in({solve, stabilize}),
           flag_option("zoom", "The focal length changes during the clip", camera.zoom)
               .also_in({solve, stabilize}),
           flag_option("turntable", "Solve against the object that turns, not the still background",
                       camera.turntable)
               .also_in({solve}),
           readout_option(camera.readout_ms).also_in({solve, stabilize}),
           flag_option("no-loops", "Do not recognise places seen before", camera.loops).also_in({solve})},
          Role::parameters};
}

OptionGroup frame_group(video::Options& video) {
  return {"Frames",
          {pictures_option("mask", "Black is ignored: one image, or a sequence or video", video.mask)
               .also_in({solve, plane, stabilize}),
           position_option("start", "The first frame: 120 is a frame, 4s and 1:05 are times", video.start)
               .only_in({track, solve, probe, follow, plane, stabilize}),
           position_option("end", "The last frame, likewise", video.end)
               .only_in({track, solve, probe, follow, plane, stabilize}),
           number_option("fps", "RATE", "Frames a second, replacing the clip's times [images: 30]", video.fps,
                         1e-3, 1e5)
               .also_in({solve, probe, follow, plane, stabilize}),
           input_option("timestamps", "One time a frame, from a TUM, EuRoC or KITTI list", video.timestamps)
               .only_in({track, solve, probe, follow, plane}),
           number_option("first-frame", "N", "The number of the clip's first frame", video.first_frame,
                         std::int64_t{0}, io::max_frame_number / 2)
               .also_in({solve, probe, follow, plane, stabilize})},
          Role::parameters};
}

OptionGroup tracking_group(JobOptions& job) {
  namespace limits = tracking::tracker_limits;
  tracking::TrackerOptions& lk = job.tracker;
  return {
      "Tracking",
      {number_option("max-features", "N", "Tracks to keep alive", lk.max_features, 1, limits::max_points)
           .also_in({solve, stabilize}),
       number_option("window", "PX", "The side of the LK window, odd", lk.window, limits::min_window,
                     limits::max_window),
       number_option("levels", "N", "Pyramid levels; 0 chooses from the frame size", lk.levels, 0,
                     limits::max_levels),
       number_option("pyramid-scale", "RATIO", "From one level to the next", lk.pyramid_scale, 0.5, 0.9)
           .also_in({solve}),
       number_option("max-iterations", "N", "On each level", lk.max_iterations, 1, limits::max_iterations),
       number_option("epsilon", "PX", "A smaller step has converged", lk.epsilon, 0.0, 10.0),
       choice_option("termination", "What ends a level", lk.termination, tracking::termination_names),
       number_option("min-eigenvalue", "VALUE", "Drop points with less texture", lk.min_eigenvalue, 0.0, 1e5),
       choice_option("motion-model", "translation is plain LK", lk.motion_model, tracking::motion_model_names)
           .also_in({solve}),
       input_option("points", "Track only these: CSV with x,y", job.points),
       input_option("add-points", "Track these too", job.add_points)},
      Role::parameters};
}

OptionGroup export_group(OutputOptions& output) {
  exports::ExportOptions& exports = output.exports;
  return {"Exports and pictures",
          {export_option(exports.files).needing_solve().also_in({solve}),
           number_option("segment", "N", "The segment to export [the largest]", output.segment, 0, 1'000'000)
               .also_in({solve}),
           number_option("export-frames", "N", "The most images for colmap and nerfstudio", exports.frames, 2,
                         100'000)
               .also_in({solve}),
           flag_option("overscan", "Undistorted plates and ST maps keep every pixel", exports.overscan)
               .also_in({solve}),
           output_option("overlay", "An .mp4 with the tracks drawn in", exports.overlay).also_in({solve}),
           choice_option("overlay-colour", "What a trail's colour shows", exports.trail_colour,
                         exports::trail_colour_names)
               .also_in({solve}),
           output_option("report", "One self-contained .html page", exports.report)
               .needing_solve()
               .also_in({solve})},
          Role::outputs};
}

OptionGroup gate_group(JobOptions& job) {
  return {"Quality gates (exit code 6)",
          {choice_option("require", "The worst verdict that passes", job.required_verdict,
                         std::span(verdict_names).first(2))
               .needing_solve()
               .also_in({solve}),
           share_option("min-solved", "The least share of solved frames: 0.95 or 95%", job.min_solved)
               .needing_solve()
               .also_in({solve}),
           number_option("max-rmse", "PX", "The largest RMS reprojection error", job.max_rmse, 0.0, 1e6)
               .needing_solve()
               .also_in({solve})}};
}

OptionGroup device_group(JobOptions& job) {
  return {"Devices",
          {tracker_option(job.tracker_device).also_in({solve, follow, plane, stabilize}),
           choice_option("solver", "The camera solver", job.solver, solver_kind_names)
               .also_in({solve, stabilize}),
           choice_option("decoder", "The video decoder", job.video.decoder, video::decoder_names)
               .only_in({track, solve, probe}),
           number_option("video-engines", "N", "The most of the GPU's video engines to use; 0 is all",
                         job.video.video_engines, 0, 64)
               .only_in({track, probe}),
           number_option("threads", "N", "For decoding; 0 is one for each core", job.video.threads, 0, 256)
               .only_in({track, solve, probe, follow, plane, stabilize})}};
}

}  // namespace

std::vector<OptionGroup> whole_schema(JobOptions& job) {
  if (follows_choice(job.kind)) {
    std::vector<OptionGroup> groups = choice_groups(job);
    groups.insert(groups.end(), {frame_group(job.video), device_group(job)});
    return groups;
  }
  if (job.kind == stabilize) {
    std::vector<OptionGroup> groups = stabilize_groups(job);
    groups.insert(groups.end(), {camera_group(job.camera), telemetry_group(job.telemetry),
                                 frame_group(job.video), tracking_group(job), device_group(job)});
    return groups;
  }
  return {{"Tracks",
           {pictures_option("video", "The clip that was tracked, for its loops, colours and pictures",
                            job.tracked_clip)
                .only_in({solve}),
            size_option(job.size).only_in({solve})}},
          output_group(job.output),
          live_group(job.live),
          camera_group(job.camera),
          rig_group(job.rig),
          telemetry_group(job.telemetry),
          repair_group(job.repair),
          world_group(job.output.world),
          frame_group(job.video),
          tracking_group(job),
          export_group(job.output),
          gate_group(job),
          device_group(job)};
}

std::vector<OptionGroup> schema(JobOptions& job) {
  std::vector<OptionGroup> groups = whole_schema(job);
  for (OptionGroup& group : groups) {
    std::erase_if(group.options,
                  [&](const Option& option) { return std::ranges::count(option.jobs, job.kind) == 0; });
  }
  std::erase_if(groups, [](const OptionGroup& group) { return group.options.empty(); });
  return groups;
}

}  // namespace lktrack::options
