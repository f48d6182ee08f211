// `stabilize` is the ordinary job without its files, and then a second pass over the clip.

#include <fmt/format.h>

#include <algorithm>

#include "options/rules.hpp"
#include "pipeline/job_run.hpp"
#include "pipeline/overwrites.hpp"
#include "pipeline/steady_pass.hpp"
#include "pipeline/summary.hpp"
#include "stabilize/measure.hpp"
#include "stabilize/steady_path.hpp"
#include "stabilize/transforms.hpp"

namespace lktrack::pipeline {
namespace {

/// Doubts about the path need no warning, since the tracks stand in for it. The summary keeps them. The two
/// that stay ask the user to check a calibration, or to say which of two motions is to be steadied.
void drop_solve_warnings(JobReport& report) {
  if (!report.solution) return;
  for (const std::string& warning : report.solution->warnings) {
    const bool tells_of_unused_gyro = !report.solution->imu && warning.starts_with("--imu");
    if (!tells_of_unused_gyro) std::erase(report.warnings, warning);
  }
  for (const Reason& reason : report.solution->reasons) {
    if (reason.code != "calibration_mismatch" && reason.code != "second_motion")
      std::erase(report.warnings, describe(reason));
  }
  const std::string losses =
      fmt::format("{} of {} frames are lost", report.frames - report.solved_frames, report.frames);
  std::erase_if(report.warnings, [&](const std::string& warning) { return warning.starts_with(losses); });
}

SteadyReport assess_shots(const std::vector<stabilize::Shot>& shots, const stabilize::Options& options,
                          std::vector<std::string>& warnings) {
  SteadyReport steady;
  std::optional<std::int64_t> first_unknown;
  const stabilize::Shot* unlocked = nullptr;
  for (const stabilize::Shot& shot : shots) {
    for (const stabilize::FrameMotion& frame : shot.frames) {
      steady.crop = std::max(steady.crop, shot.crop_of(frame));
      if (&frame == shot.frames.data()) continue;
      steady.solved_frames += frame.basis == stabilize::Basis::solve;
      steady.tracked_frames += frame.basis == stabilize::Basis::tracks;
      steady.gyro_frames += frame.basis == stabilize::Basis::gyro;
      if (frame.basis == stabilize::Basis::none && steady.unknown_frames++ == 0) first_unknown = frame.frame;
    }
    if (options.lock && shot.is_limited && unlocked == nullptr) unlocked = &shot;
  }
  if (first_unknown) {
    warnings.push_back(fmt::format(
        "{} frames have too few tracks to show their motion, and keep their shake; the first is {}",
        steady.unknown_frames, *first_unknown));
  }
  if (unlocked != nullptr) {
    warnings.push_back(
        fmt::format("frames {} to {}: the camera moves too far for --lock, so the view follows it; "
                    "raise --max-crop, or choose a stretch with --start and --end",
                    unlocked->frames.front().frame, unlocked->frames.back().frame));
  }
  return steady;
}

class StabilizeRun {
 public:
  /// Opens the outputs, so that one that cannot be written is found at once.
  StabilizeRun(const JobOptions& options, const JobHooks& hooks, JobReport& report)
      : options_(options), hooks_(hooks), report_(report), video_(options.output.result) {
    if (!options.steady.transforms.empty()) transforms_.emplace(options.steady.transforms);
    if (!options.output.summary.empty()) summary_.emplace(options.output.summary);
    if (!hooks_.devices) hooks_.devices = std::make_shared<DevicePool>();
  }

  void run() {
    if (!track_and_solve()) return;
    if (!timed(report_.seconds.exports, [&] { return write_video(); })) {
      report_.failures = {{Outcome::interrupted, "interrupted"}};
      return;
    }
    report_.seconds.total = timer_.elapsed();
    if (!summary_) return;
    summary_->write(format_summary(options_, report_));
    summary_->commit();
    report_.written.push_back(summary_->path());
  }

 private:
  /// True if there are frames to write, as there are before the damage in a damaged clip.
  bool track_and_solve() {
    JobOptions first = options_;
    first.output = {};
    first.steady.transforms.clear();
    JobHooks hooks = hooks_;
    hooks.tracked = [this](const FrameTracks& frame) { tracks_.add(frame); };
    report_ = run_clip_job(first, hooks);
    report_.kind = options_.kind;
    drop_solve_warnings(report_);
    const bool is_complete = report_.is_complete();
    report_.seconds.total = 0;
    return is_complete;
  }

  /// False if it was interrupted.
  bool write_video() {
    const Timer planning;
    const Solution unsolved;
    std::vector<stabilize::Shot> shots = stabilize::measure_shots(
        report_.solution ? *report_.solution : unsolved, report_.setup, report_.cuts, tracks_);
    std::int64_t frames = 0;
    for (stabilize::Shot& shot : shots) {
      if (hooks_.interrupted()) return false;
      hooks_.progress({"smoothing", 0, 0});
      stabilize::plan_steady_path(shot, options_.steady.path);
      frames += std::ssize(shot.frames);
    }
    SteadyReport& steady =
        report_.steady.emplace(assess_shots(shots, options_.steady.path, report_.warnings));
    steady.path_seconds = planning.elapsed();

    const std::int64_t written =
        write_steady_video(options_, hooks_, shots, video_, steady, report_.warnings);
    if (written < frames) {
      if (written == 0) return false;
      video_.commit_partial();
      report_.written.push_back(partial_path(video_.path()));
      return false;
    }
    if (transforms_) {
      transforms_->write(stabilize::transforms_header);
      for (std::size_t i = 0; i < shots.size(); ++i)
        transforms_->write(stabilize::format_transforms(shots[i], i));
    }
    video_.commit();
    report_.written.push_back(video_.path());
    if (transforms_) {
      transforms_->commit();
      report_.written.push_back(transforms_->path());
    }
    return true;
  }

  const JobOptions& options_;
  JobHooks hooks_;
  JobReport& report_;
  const Timer timer_{};
  io::OutputFile video_;
  std::optional<io::OutputFile> transforms_, summary_;
  io::TrackSpool tracks_;
};

}  // namespace

JobReport run_stabilize_job(const JobOptions& options, const JobHooks& hooks) {
  JobReport report;
  try {
    options::validate(options);
    refuse_overwrites(options);
    StabilizeRun(options, hooks, report).run();
  } catch (...) {
    record_failure(report, hooks);
  }
  return report;
}

}  // namespace lktrack::pipeline
