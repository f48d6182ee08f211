#pragma once

// What a job gives back. Pixels and poses follow the conventions of lktrack's files.

#include <functional>
#include <stdexcept>

#include "lktrack/lktrack.hpp"
#include "lktrack/options.hpp"

#pragma GCC visibility push(default)
namespace lktrack {

/// The values are the command line's exit codes.
enum class Status : std::uint8_t {
  done = 0,
  bug = 1,
  usage = 2,
  input = 3,
  output = 4,
  device = 5,
  gate = 6,
  cancelled = 130,
};

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

struct Progress {
  std::string_view activity;  ///< `tracking`, `solving` or `exporting`.
  std::int64_t done = 0;      ///< In frames.
  std::int64_t total = 0;     ///< 0 if unknown.
};

/// How the caller follows and steers a job. A callback may be empty. One that throws cancels the job, and its
/// exception comes out of the call once the job has stopped.
struct Control {
  /// Called often, on the caller's thread.
  std::function<void(const Progress&)> progress;
  /// Polled from any of the job's threads, also at the same time. Returning true once cancels the job.
  std::function<bool()> cancelled;
  /// Gets the lines that -vv prints, on the solver's thread.
  std::function<void(std::string_view)> log;
  /// Makes the job live, and gets each frame's provisional pose. track() calls it on a thread of its own, and
  /// FrameStream::push() before it returns.
  std::function<void(const LivePose&)> pose;
  /// Keeps the tracks in a temporary file, for Result::tracks() and Result::write().
  bool keep_tracks = true;
  /// A promise that this is the last job of the process, and that after a cancellation the process ends
  /// with std::_Exit. The job then neither closes its device nor waits for a cancelled solver.
  bool process_ends = false;
};

/// One row of the track file.
struct TrackRow {
  std::int64_t frame = 0;
  double time = 0;
  std::int64_t track_id = 0;
  float x = 0;
  float y = 0;
  float error = 0;
  std::string_view end;  ///< Why the track ends here, or empty. The text lasts as long as the library.
};

/// One row of the trajectory file.
struct TrajectoryRow : CameraPose {
  std::string_view motion;  ///< `static`, `rotation` or `free`. The text lasts as long as the library.
  int inliers = 0;
};

struct PointRow : ScenePoint {
  double rmse = 0;          ///< In pixels.
  double parallax_deg = 0;  ///< The widest angle between its rays. Its depth is weak when this is small.
};

/// All that a job found, also when it failed: a damaged clip or a missed gate still has its results.
/// Copies share the data, and any thread may read it.
class [[nodiscard]] Result {
 public:
  Status status() const;
  /// Throws the first error as an Error, unless the status is `done`.
  void check() const;
  std::vector<std::string> errors() const;
  const std::vector<std::string>& warnings() const;
  /// `good`, `doubtful` or `failed`; empty if the job did not solve. The summary has the reasons.
  std::string_view verdict() const;
  /// The files that were written.
  const std::vector<std::filesystem::path>& files() const;
  /// The JSON document that --summary writes.
  std::string summary() const;

  /// Throws Error if the job did not keep its tracks.
  std::vector<TrackRow> tracks() const;
  /// One row for every frame, or none if the job did not solve.
  std::vector<TrajectoryRow> trajectory() const;
  std::vector<PointRow> points() const;

  /// Writes more files from this result. It takes the options for outputs and exports, and the result that
  /// it returns has their status and names.
  Result write(const Options& outputs, const Control& control = {}) const;

  /// For lktrack's own use.
  struct __attribute__((visibility("hidden"))) Impl;
  explicit Result(Impl&& impl);
  const Impl& impl() const;

 private:
  std::shared_ptr<const void> impl_;
};

}  // namespace lktrack
#pragma GCC visibility pop
