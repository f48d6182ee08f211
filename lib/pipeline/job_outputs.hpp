#pragma once

#include "export/exports.hpp"
#include "io/result_writer.hpp"
#include "pipeline/job.hpp"

namespace lktrack::pipeline {

/// All the files of a job. They are opened before the work starts, so that one that cannot be written is
/// found at once, and get their names when it ends.
class JobOutputs {
 public:
  explicit JobOutputs(const JobOptions& options);

  void begin(const CameraSetup& setup);
  void add(const FrameTracks& frame);
  bool needs_tracks() const { return (result_ && options_.output.tracks) || exports_; }

  /// Writes and names every file. One that the solution cannot fill, such as KITTI for a path with gaps, adds
  /// a failure to the report and does not hold up the others.
  void finish(JobReport& report, const JobHooks& hooks);
  /// Last of all, since it records the time and the outcome.
  void write_summary(JobReport& report);

  /// Whether finish_partial() can save tracks, from which the path can be solved later.
  bool keeps_tracks() { return result_ && options_.output.tracks && !result_->file().is_stream(); }
  /// Whether finish_partial() may have a file for the path.
  bool keeps_path() const { return result_ || trajectory_; }
  /// Saves what there is as NAME.partial.*.
  void finish_partial(JobReport& report);

 private:
  std::vector<io::OutputFile*> write_results(JobReport& report, std::optional<int> segment);

  const JobOptions& options_;
  std::optional<io::ResultWriter> result_;
  std::optional<io::OutputFile> trajectory_, camera_, residuals_, summary_;
  std::optional<exports::Exports> exports_;
};

}  // namespace lktrack::pipeline
