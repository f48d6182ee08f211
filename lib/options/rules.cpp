#include "options/rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"
#include "io/output_file.hpp"
#include "io/trajectory_writer.hpp"
#include "options/queries.hpp"
#include "options/rig_schema.hpp"
#include "options/schema.hpp"
#include "options/telemetry_schema.hpp"

namespace lktrack::options {
namespace {

void check_camera(const CameraOptions& camera) {
  if (!camera.file.empty() + !!camera.focal + !!camera.fov + !!camera.focal_mm > 1) {
    throw UsageError("give only one of --camera, --focal, --fov and --focal-mm");
  }
  if (camera.focal_mm.has_value() != camera.sensor_width.has_value()) {
    throw UsageError(
        "--focal-mm and --sensor-width go together; for a 35 mm equivalent, use --sensor-width 36");
  }
}

void check_window(int window) {
  if (window % 2 == 0) throw UsageError(fmt::format("--window must be odd, not {}", window));
}

void check_frames(const video::Options& video) {
  if (video.fps && !video.timestamps.empty()) throw UsageError("give either --fps or --timestamps, not both");
  if (video.mask == "-") throw UsageError("--mask cannot read standard input; name a file");
  const std::optional<video::Position>&start = video.start, &end = video.end;
  for (const std::optional<video::Position>& limit : {start, end}) {
    if (limit && !limit->is_time && limit->frame < video.first_frame) {
      throw UsageError(
          fmt::format("frame {} is before the first frame, {}; --start and --end use the outputs' numbers",
                      limit->frame, video.first_frame));
    }
  }
  if (start && end && start->is_time == end->is_time &&
      (end->frame < start->frame || end->seconds < start->seconds)) {
    throw UsageError("--end is before --start");
  }
}

/// `given` is what comes before the path on a command line.
void check_extension(std::string_view given, const std::filesystem::path& path,
                     std::initializer_list<std::string_view> extensions) {
  if (path.empty() || std::ranges::count(extensions, extension_of(path)) > 0) return;
  throw UsageError(
      fmt::format("{}{}: the name must end in {}", given, path.string(), fmt::join(extensions, " or ")));
}

void check_output_names(const OutputOptions& output) {
  if (!output.trajectory.empty()) io::trajectory_format(output.trajectory);
  check_extension("--save-frame ", output.first_frame, {".pgm", ".png"});
  check_extension("--overlay ", output.exports.overlay, {".mp4"});
  for (const auto& [kind, path] : output.exports.files) {
    if (const std::string_view extension = exports::required_extension(kind); !extension.empty())
      check_extension(fmt::format("--export {}=", name_of(exports::export_kind_names, kind)), path,
                      {extension});
  }
}

void check_choice(const JobOptions& job) {
  const OutputOptions& output = job.output;
  const ChoiceOptions& choice = job.choice;
  if (job.only_picks() && (output.exports.report.empty() || !output.result.empty() ||
                           !output.exports.overlay.empty() || !choice.pins.empty() || job.min_solved)) {
    throw UsageError(fmt::format("{} is required; to pick them in a browser, give only --report pick.html",
                                 job.kind == JobKind::follow ? "--points" : "--corners"));
  }
  if (!is_stream_name(output.result)) check_extension("--out ", output.result, {".csv"});
  for (const auto& [kind, path] : choice.pins) {
    if (is_stream_name(path)) continue;
    if (kind == exports::PinKind::nuke) check_extension("--export nuke=", path, {".nk"});
    if (kind == exports::PinKind::ae) check_extension("--export ae=", path, {".txt"});
  }
  if (!choice.insert.empty() && output.exports.overlay.empty())
    throw UsageError("--insert is drawn into the overlay; add --overlay FILE.mp4");
  if (choice.insert == "-") throw UsageError("--insert cannot read standard input; name a file");
}

void check_steady(const JobOptions& job) {
  if (is_stream_name(job.input)) {
    throw UsageError(fmt::format("stabilize reads its input twice, and {} is a pipe; save it to a file first",
                                 job.input == "-" ? "standard input" : job.input.string()));
  }
  const std::filesystem::path& video = job.output.result;
  if (is_stream_name(video))
    throw UsageError(
        fmt::format("--out {}: an MP4 cannot be written to a pipe; name a file", video.string()));
  check_extension("--out ", video, {".mp4"});
  if (!is_stream_name(job.steady.transforms))
    check_extension("--transforms ", job.steady.transforms, {".csv"});
  if (!video::has_encoder(job.steady.codec)) {
    throw UsageError(fmt::format("--codec {}: this build has no such encoder; leave the option out",
                                 name_of(video::video_codec_names, job.steady.codec)));
  }
}

void check_tracked_clip(const JobOptions& job) {
  if (is_stream_name(job.tracked_clip)) throw UsageError("--video is read more than once; name a file");
  const video::Options& video = job.video;
  if (job.tracked_clip.empty() && (video.start || video.end || video.first_frame != 0 ||
                                   !video.timestamps.empty() || !video.mask.empty())) {
    throw UsageError(
        "--start, --end, --first-frame, --timestamps and --mask say how the clip was tracked; add --video");
  }
}

void resolve_solve_outputs(OutputOptions& output) {
  if (output.result.empty()) return;
  if (!output.trajectory.empty()) {
    throw UsageError("for solve, --out and --trajectory are the same; give one of them");
  }
  output.trajectory = std::exchange(output.result, {});
}

}  // namespace

JobOptions make_job(JobKind kind, const std::filesystem::path& input, const std::vector<Setting>& settings) {
  if (input.empty() && kind != JobKind::stream) throw UsageError("the name of an input is empty");
  JobOptions job(kind);
  job.input = input;
  apply_settings(schema(job), settings);
  if (kind == JobKind::solve && job.tracked_clip.empty()) job.camera.loops = false;  // It needs pictures.
  resolve_outputs(job);
  return job;
}

JobOptions with_other_outputs(JobOptions job, const std::vector<Setting>& settings) {
  const OutputOptions earlier = std::exchange(job.output, {});
  job.output.solve = earlier.solve;
  job.output.segment = earlier.segment;
  std::vector<OptionGroup> groups = schema(job);
  std::erase_if(groups, [](const OptionGroup& group) { return group.role != OptionGroup::Role::outputs; });
  apply_settings(groups, settings);
  job.output.solve &= earlier.solve;
  resolve_outputs(job);
  return job;
}

void resolve_outputs(JobOptions& job) {
  OutputOptions& output = job.output;
  if (follows_choice(job.kind) || job.kind == JobKind::stabilize) return;
  if (job.kind == JobKind::solve) return resolve_solve_outputs(output);
  const std::optional<std::string> needs_solve = option_needing_solve(job);
  if (!output.solve && needs_solve) {
    throw UsageError(fmt::format("--{} needs the camera path, which --no-solve leaves out", *needs_solve));
  }
  const std::string extension = extension_of(output.result);
  if (output.result.empty() || extension == ".json") return;
  if (extension != ".csv" && !is_stream_name(output.result)) {
    throw UsageError(
        fmt::format("--out {}: the name must end in .csv or .json; --trajectory takes other formats",
                    output.result.string()));
  }
  if (extension.empty()) {
    if (!output.tracks && output.trajectory.empty()) output.trajectory = output.result;
    output.solve &= needs_solve || !output.summary.empty();
  } else if (output.solve && output.trajectory.empty()) {
    output.trajectory = std::filesystem::path(output.result).replace_extension(".trajectory.csv");
  }
  if (!output.tracks) output.result.clear();
}

std::string default_result_name(JobKind kind) {
  if (kind == JobKind::stabilize) return "steady.mp4";
  return kind == JobKind::follow ? "followed.csv" : kind == JobKind::plane ? "plane.csv" : "tracks.csv";
}

void validate(const JobOptions& job) {
  check_camera(job.camera);
  check_rig(job);
  check_telemetry(job);
  check_window(job.tracker.window);
  if (!job.points.empty() && !job.add_points.empty()) {
    throw UsageError("--points tracks only its points, and --add-points corners too; give one of them");
  }
  check_frames(job.video);
  if (job.kind == JobKind::solve) check_tracked_clip(job);
  if (job.live && std::ranges::count(files_written(job), "-") > 0)
    throw UsageError("--live writes to standard output, so no other output can; name a file");
  check_output_names(job.output);
  if (follows_choice(job.kind)) check_choice(job);
  if (job.kind == JobKind::stabilize) check_steady(job);
}

void validate_common(const JobOptions& job) {
  check_window(job.tracker.window);
  const bool awaits_focal_mm = job.camera.sensor_width && !job.camera.focal_mm;
  if (!awaits_focal_mm) check_camera(job.camera);
}

}  // namespace lktrack::options
