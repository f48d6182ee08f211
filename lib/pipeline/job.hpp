#pragma once

// A job is one clip, from its input to its finished files.

#include <functional>
#include <memory>

#include "core/camera_setup.hpp"
#include "core/live_pose.hpp"
#include "io/track_spool.hpp"
#include "options/job_options.hpp"
#include "pipeline/device_pool.hpp"
#include "pipeline/failure.hpp"
#include "tracking/device.hpp"
#include "video/source.hpp"

namespace lktrack::exports {
struct Choice;
}
namespace lktrack::io {
class FollowedSpool;
}

namespace lktrack::pipeline {

using options::JobOptions;

struct Progress {
  std::string_view activity;
  std::int64_t done = 0;
  std::int64_t total = 0;  ///< 0 if unknown.
};

struct JobHooks {
  /// Polled from any thread. Once it is true it must stay so, and the job saves what it has and ends.
  std::function<bool()> interrupted = [] { return false; };
  /// Called often, on the job's own thread.
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  /// Lets jobs share their OpenCL contexts. Without it, a job's own ends with its tracker.
  std::shared_ptr<DevicePool> devices{};
  /// The job's place in a batch, by which several GPUs are handed out.
  std::size_t turn = 0;
  /// Other jobs hold some of the memory. So if it runs out, the job fails rather than take a slower device.
  bool waits_for_memory = false;
  /// Gets the story of the solve, line by line, on the solver's thread. Empty is silent.
  std::function<void(std::string_view)> log{};
  /// Gets each frame's final tracks, in order, on one of the job's threads.
  std::function<void(const FrameTracks&)> tracked = [](const FrameTracks&) {};
  /// Gets each frame's provisional pose, on the tracker's thread. Setting it makes the job live.
  std::function<void(const ProvisionalPose&)> posed{};
  /// Gets the results of `follow` or `plane`, before their files are written.
  std::function<void(const exports::Choice&, const io::FollowedSpool&)> followed{};
  /// The process ends after an interruption, so the job need not wait for the solver's thread.
  bool process_ends = false;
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

/// What `stabilize` did.
struct SteadyReport {
  double crop = 0;  ///< The largest of any frame.
  /// The frames whose motion came from the solve, from the tracks alone, from a gyro, and from nothing.
  std::int64_t solved_frames = 0, tracked_frames = 0, gyro_frames = 0, unknown_frames = 0;
  std::string codec;
  /// The parts of StageSeconds::exports. They overlap too.
  double path_seconds = 0, decode_seconds = 0, warp_seconds = 0, encode_seconds = 0;
};

struct JobReport {
  options::JobKind kind = options::JobKind::track;  ///< Set only by `follow`, `plane` and `stabilize`.
  bool only_picks = false;
  video::ClipInfo clip;
  CameraSetup setup;  ///< What the solver was told.
  std::int64_t frames = 0;
  std::int64_t tracks = 0;
  std::int64_t observations = 0;               ///< Of `follow`, the rows that are visible.
  std::optional<std::int64_t> dropped_frames;  ///< Of a live job.
  std::vector<std::int64_t> cuts;              ///< Frames that start a new shot.
  std::optional<Solution> solution;
  std::optional<CameraEstimate> camera;  ///< Of the chosen segment.
  std::int64_t solved_frames = 0;
  double rmse = 0;  ///< Over the inliers of all solved frames.
  std::optional<SteadyReport> steady;

  std::string decoder, tracker, solver;  ///< The devices; empty if not used.
  StageSeconds seconds;
  std::vector<std::filesystem::path> written;
  std::vector<std::string> warnings;
  std::vector<Failure> failures;  ///< The first decides the outcome.

  /// Whether the job got as far as writing its results, even if it then failed a gate.
  bool is_complete() const { return seconds.total > 0; }
  Outcome outcome() const { return failures.empty() ? Outcome::done : failures.front().outcome; }
  Verdict verdict() const { return solution ? solution->verdict : Verdict::failed; }
  double solved_share() const { return frames == 0 ? 0 : static_cast<double>(solved_frames) / frames; }
  double visible_share() const {
    return frames * tracks == 0 ? 0 : static_cast<double>(observations) / (frames * tracks);
  }
};

/// Tracks and solves a clip. Failures are reported, not thrown.
JobReport run_clip_job(const JobOptions& options, const JobHooks& hooks = {});

/// Solves from a track file. Failures are reported, not thrown.
JobReport run_solve_job(const JobOptions& options, const JobHooks& hooks = {});

/// Follows chosen points or a plane, as `options.kind` says. Failures are reported, not thrown.
JobReport run_choice_job(const JobOptions& options, const JobHooks& hooks = {});

/// Tracks and solves a clip, and then writes it without its shake. Failures are reported, not thrown.
JobReport run_stabilize_job(const JobOptions& options, const JobHooks& hooks = {});

/// Writes the outputs of `options` from the report of a finished job, and from its tracks if it kept them.
/// The report that comes back has the files and failures of this call.
JobReport run_rewrite_job(const JobOptions& options, const JobHooks& hooks, JobReport report,
                          io::TrackSpool* tracks);

}  // namespace lktrack::pipeline
