#pragma once

#include "export/chosen/measurer.hpp"
#include "io/output_file.hpp"
#include "pipeline/job.hpp"
#include "video/replay.hpp"

namespace lktrack::pipeline {

/// All the files of `follow` or `plane`. They are opened before the work starts, so that one that cannot be
/// written is found at once, and get their names when they are complete.
class ChoiceOutputs {
 public:
  /// The options must outlive it.
  explicit ChoiceOutputs(const JobOptions& options);

  /// Unless `is_complete`, the table is saved as NAME.partial.csv.
  void write_table(const exports::Choice& choice, const io::FollowedSpool& frames, bool is_complete,
                   JobReport& report);
  /// Serves all the exports from one more pass over the clip. An interruption leaves them unwritten.
  void write_exports(const exports::Choice& choice, const io::FollowedSpool& frames, video::Replay& clip,
                     const JobHooks& hooks, JobReport& report);
  /// Last of all, since it records the time and the outcome.
  void write_summary(JobReport& report);

 private:
  const JobOptions& options_;
  std::optional<io::OutputFile> table_, summary_;
  std::vector<std::unique_ptr<exports::ChoiceExporter>> exporters_;
};

}  // namespace lktrack::pipeline
