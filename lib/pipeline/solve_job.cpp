// The second half of a job alone: tracks from a file → odometry.

#include <fmt/format.h>

#include <unordered_set>

#include "core/errors.hpp"
#include "io/result_reader.hpp"
#include "pipeline/camera_setup.hpp"
#include "pipeline/gaps.hpp"
#include "pipeline/job_run.hpp"
#include "pipeline/solve_stage.hpp"
#include "pipeline/tracked_clip.hpp"
#include "tracking/options.hpp"

namespace lktrack::pipeline {
namespace {

io::TrackTable load_tracks(const JobOptions& options, std::vector<std::int64_t>& trusted, JobReport& report) {
  io::TrackTable table = io::read_tracks(options.input);
  if (table.frames.empty())
    throw InputError(fmt::format("{} has a header but no tracks", options.input.string()));
  // A table has no row for a frame without tracks, but the solver should see it as it did in the video.
  if (!table.setup) fill_gaps(table.frames, [](const FrameTracks&) {});
  if (!options.repair.added.empty())
    trusted = add_trusted_tracks(options.repair.added, table.frames, report.warnings);
  for (const FrameTracks& frame : table.frames) {
    if (std::ssize(frame.observations) <= tracking::tracker_limits::max_points) continue;
    throw InputError(fmt::format("{}: frame {} has {} points; the limit is {}", options.input.string(),
                                 frame.frame, frame.observations.size(),
                                 tracking::tracker_limits::max_points));
  }
  if (!table.has_times || options.video.fps) {
    for (FrameTracks& frame : table.frames) {
      frame.time = static_cast<double>(frame.frame - table.frames[0].frame) / options.video.fps.value_or(30);
    }
  }
  return table;
}

/// The clip, --size and lktrack's JSON may each give it, and must agree.
std::array<int, 2> frame_size(const JobOptions& options, const io::TrackTable& table,
                              const video::ClipInfo& clip) {
  std::optional<std::array<int, 2>> size = options.size;
  std::string source = "--size";
  if (!options.tracked_clip.empty()) {
    if (size && *size != std::array{clip.width, clip.height})
      throw UsageError(fmt::format("--size is {}x{}, but {} is {}x{}", (*size)[0], (*size)[1],
                                   options.tracked_clip.string(), clip.width, clip.height));
    size = {clip.width, clip.height};
    source = options.tracked_clip.string();
  }
  if (!table.setup) {
    if (size) return *size;
    throw UsageError(fmt::format("{} does not say how large its frames are; add --video CLIP or --size WxH",
                                 options.input.string()));
  }
  const std::array tracked{table.setup->camera.width, table.setup->camera.height};
  if (size.value_or(tracked) == tracked) return tracked;
  throw UsageError(fmt::format("{} is {}x{}, but {} was tracked at {}x{}", source, (*size)[0], (*size)[1],
                               options.input.string(), tracked[0], tracked[1]));
}

/// The options override what lktrack's JSON recorded.
CameraSetup setup_for_tracks(const JobOptions& options, const io::TrackTable& table, JobReport& report) {
  video::ClipInfo& clip = report.clip;
  const auto [width, height] = frame_size(options, table, clip);
  clip.width = width;
  clip.height = height;
  if (!table.setup) return make_setup(options, clip, report.warnings);

  CameraSetup setup = *table.setup;
  if (options.tracked_clip.empty()) {
    clip.rotation = ((setup.readout_along_x ? 270 : 0) + (setup.readout_reversed ? 180 : 0)) % 360;
    if (setup.known != KnownIntrinsics::all) clip.pixel_aspect = setup.camera.fy / setup.camera.fx;
  }
  if (is_spherical(setup.camera)) clip.sphere = video::SphereTag::equirectangular;
  const CameraSetup given = make_setup(options, clip, report.warnings);
  if (is_spherical(setup.camera) || is_spherical(given.camera)) return given;
  if (options.camera.is_given()) {
    setup.camera = given.camera;
    setup.known = given.known;
    setup.field_of_view = given.field_of_view;
  }
  setup.refine |= given.refine;
  setup.zoom |= given.zoom;
  setup.turntable |= given.turntable;
  if (given.readout_seconds) setup.readout_seconds = given.readout_seconds;
  return setup;
}

/// Fills in the report's totals.
class TrackCounter {
 public:
  explicit TrackCounter(JobReport& report) : report_(report) {}

  void add(const FrameTracks& frame) {
    for (const Observation& seen : frame.observations) {
      ids_.insert(seen.track_id);
      outside_ += seen.x < -1 || seen.y < -1 || seen.x > report_.clip.width || seen.y > report_.clip.height;
    }
    ++report_.frames;
    report_.tracks = std::ssize(ids_);
    report_.observations += std::ssize(frame.observations);
    if (frame.cut) report_.cuts.push_back(frame.frame);
  }

  void warn_of_points_outside(std::string_view option) const {
    if (outside_ == 0) return;
    report_.warnings.push_back(fmt::format("{} of {} observations lie outside the {}x{} frame; check {}",
                                           outside_, report_.observations, report_.clip.width,
                                           report_.clip.height, option));
  }

 private:
  JobReport& report_;
  std::unordered_set<std::int64_t> ids_;
  std::int64_t outside_ = 0;
};

void solve_tracks(JobRun& run) {
  const JobOptions& options = run.options;
  JobReport& report = run.report;
  std::optional<TrackedClip> clip;
  if (!options.tracked_clip.empty()) clip.emplace(run);
  SolveStage solver(options, run.hooks, 64, clip ? clip->gpu() : GpuChoice());
  std::vector<std::int64_t> trusted;
  io::TrackTable table =
      timed(report.seconds.open_input, [&] { return load_tracks(options, trusted, report); });
  report.setup = setup_for_tracks(options, table, report);
  report.setup.close_loops = clip && options.camera.loops;  // Descriptors come from the pictures.
  solver.set_up(report.setup, std::move(trusted));

  TrackCounter counter(report);
  const std::int64_t total = std::ssize(table.frames);
  const auto take = [&](FrameTracks frame) {
    run.hooks.progress({"solving", std::min(report.frames, total), total});
    counter.add(frame);
    run.outputs.add(frame);
    run.hooks.tracked(frame);
    solver.push(std::make_shared<const FrameTracks>(std::move(frame)));
  };
  if (clip) {
    clip->replay(std::move(table), take);
  } else {
    for (std::int64_t i = 0; i < total && !run.hooks.interrupted(); ++i) take(std::move(table.frames[i]));
  }
  if (report.observations == 0 && clip && (options.video.start || options.video.end) &&
      !run.hooks.interrupted())
    throw UsageError(fmt::format("{} has no tracks between --start and --end", options.input.string()));
  counter.warn_of_points_outside(clip ? "--video" : "--size");
  solver.finish(report, run.hooks.interrupted);
  if (clip) clip->finish();
}

}  // namespace

JobReport run_solve_job(const JobOptions& options, const JobHooks& hooks) {
  return run_job(options, hooks, solve_tracks);
}

}  // namespace lktrack::pipeline
