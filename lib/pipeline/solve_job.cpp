// The second half of a job alone: tracks from a file → odometry.

#include <fmt/format.h>

#include <unordered_set>

#include "core/errors.hpp"
#include "io/result_reader.hpp"
#include "pipeline/camera_setup.hpp"
#include "pipeline/gaps.hpp"
#include "pipeline/job_run.hpp"
#include "pipeline/solve_stage.hpp"
#include "tracking/options.hpp"

namespace lktrack::pipeline {
namespace {

io::TrackTable load_tracks(const JobOptions& options) {
  io::TrackTable table = io::read_tracks(options.input);
  if (table.frames.empty())
    throw InputError(fmt::format("{} has a header but no tracks", options.input.string()));
  for (const FrameTracks& frame : table.frames) {
    if (std::ssize(frame.observations) <= tracking::tracker_limits::max_points) continue;
    throw InputError(fmt::format("{}: frame {} has {} points; the limit is {}", options.input.string(),
                                 frame.frame, frame.observations.size(),
                                 tracking::tracker_limits::max_points));
  }
  // A table has no row for a frame without tracks, but the solver should see it as it did in the video.
  if (!table.setup) fill_gaps(table.frames, [](const FrameTracks&) {});
  if (!table.has_times || options.video.fps) {
    for (FrameTracks& frame : table.frames) {
      frame.time = static_cast<double>(frame.frame - table.frames[0].frame) / options.video.fps.value_or(30);
    }
  }
  return table;
}

/// The options override what lktrack's JSON recorded.
CameraSetup setup_for_tracks(const JobOptions& options, const io::TrackTable& table, JobReport& report) {
  video::ClipInfo& clip = report.clip;
  if (options.size) {
    clip.width = (*options.size)[0];
    clip.height = (*options.size)[1];
  } else if (!table.setup) {
    throw UsageError(
        fmt::format("{} does not say how large its frames are; add --size WxH", options.input.string()));
  }
  if (!table.setup) return make_setup(options.camera, clip, report.warnings);

  CameraSetup setup = *table.setup;
  if (options.size && *options.size != std::array{setup.camera.width, setup.camera.height}) {
    throw UsageError(fmt::format("--size is {}x{}, but {} was tracked at {}x{}", clip.width, clip.height,
                                 options.input.string(), setup.camera.width, setup.camera.height));
  }
  clip.width = setup.camera.width;
  clip.height = setup.camera.height;
  clip.rotation = (setup.readout_along_x ? 270 : 0) + (setup.readout_reversed ? 180 : 0);
  clip.rotation %= 360;
  if (setup.known != KnownIntrinsics::all) clip.pixel_aspect = setup.camera.fy / setup.camera.fx;
  const CameraSetup given = make_setup(options.camera, clip, report.warnings);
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

void count_tracks(const io::TrackTable& table, JobReport& report) {
  std::unordered_set<std::int64_t> ids;
  std::int64_t outside = 0;
  for (const FrameTracks& frame : table.frames) {
    for (const Observation& seen : frame.observations) {
      ids.insert(seen.track_id);
      outside += seen.x < -1 || seen.y < -1 || seen.x > report.clip.width || seen.y > report.clip.height;
    }
    report.observations += std::ssize(frame.observations);
    if (frame.cut) report.cuts.push_back(frame.frame);
  }
  report.frames = std::ssize(table.frames);
  report.tracks = std::ssize(ids);
  if (outside > 0) {
    report.warnings.push_back(fmt::format("{} of {} observations lie outside the {}x{} frame; check --size",
                                          outside, report.observations, report.clip.width,
                                          report.clip.height));
  }
}

}  // namespace

JobReport run_solve_job(const JobOptions& options, const JobHooks& hooks) {
  return run_job(options, hooks, [&](JobRun& run) {
    JobReport& report = run.report;
    SolveStage solver(options, hooks, 64);
    io::TrackTable table = timed(report.seconds.open_input, [&] { return load_tracks(options); });
    report.setup = setup_for_tracks(options, table, report);
    report.setup.close_loops = false;  // Files hold no descriptors.
    count_tracks(table, report);
    solver.set_up(report.setup);
    for (std::int64_t i = 0; i < report.frames && !hooks.interrupted(); ++i) {
      run.outputs.add(table.frames[i]);
      hooks.tracked(table.frames[i]);
      solver.push(std::make_shared<const FrameTracks>(std::move(table.frames[i])));
      hooks.progress({"solving", i, report.frames});
    }
    solver.finish(report, hooks.interrupted);
  });
}

}  // namespace lktrack::pipeline
