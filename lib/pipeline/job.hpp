#pragma once

// A job is one clip, from its input to its finished files.

#include <functional>
#include <memory>

#include "core/solution.hpp"
#include "options/job_options.hpp"
#include "pipeline/failure.hpp"
#include "tracking/device.hpp"
#include "video/source.hpp"

namespace lktrack::pipeline {

using options::JobOptions;

struct Progress {
  std::string_view activity;
  std::int64_t done = 0;
  std::int64_t total = 0;  ///< 0 if unknown.
};

struct JobHooks {
  /// Polled from any thread. Once it is true the job saves what it has and ends, but may leave the solver's
  /// thread behind: the process should then end too.
  std::function<bool()> interrupted = [] { return false; };
  /// Called often, on the job's own thread.
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  /// Lets jobs share an OpenCL context.
  std::function<std::shared_ptr<tracking::TrackerDevice>(const std::string&)> open_device =
      [](const std::string& choice) { return std::make_shared<tracking::TrackerDevice>(choice); };
};

/// The time that each stage was busy. Stages overlap, so they add up to more than the total.
struct StageSeconds {
  double open_input = 0;
  double open_tracker = 0;
  double open_solver = 0;
  double decode = 0;
  double track = 0;
  double solve = 0;
  double write = 0;
  double exports = 0;
  double total = 0;
};

struct JobReport {
  video::ClipInfo clip;
  std::int64_t frames = 0;
  std::int64_t tracks = 0;
  std::int64_t observations = 0;
  std::vector<std::int64_t> cuts;  ///< Frames that start a new shot.
  std::optional<Solution> solution;
  std::optional<CameraEstimate> camera;  ///< Of the chosen segment.
  std::int64_t solved_frames = 0;
  double rmse = 0;  ///< Over the inliers of all solved frames.

  std::string decoder, tracker, solver;  ///< The devices; empty if not used.
  StageSeconds seconds;
  std::vector<std::filesystem::path> written;
  std::vector<std::string> warnings;
  std::vector<Failure> failures;  ///< The first decides the outcome.

  Outcome outcome() const { return failures.empty() ? Outcome::done : failures.front().outcome; }
  double solved_share() const { return frames == 0 ? 0 : static_cast<double>(solved_frames) / frames; }
};

/// Tracks and solves a clip. Failures are reported, not thrown.
JobReport run_clip_job(const JobOptions& options, const JobHooks& hooks = {});

/// Solves from a track file. Failures are reported, not thrown.
JobReport run_solve_job(const JobOptions& options, const JobHooks& hooks = {});

}  // namespace lktrack::pipeline
