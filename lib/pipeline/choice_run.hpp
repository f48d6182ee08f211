#pragma once

#include "pipeline/choice_outputs.hpp"
#include "pipeline/memory_claim.hpp"
#include "pipeline/stopwatch.hpp"

namespace lktrack::pipeline {

/// What `follow` and `plane` do before and after their own work.
class ChoiceRun {
 public:
  using OnFrame = std::function<bool(const video::ColourFrame&)>;
  using Device = std::shared_ptr<tracking::TrackerDevice>;

  /// Opens the outputs and the clip. The arguments must outlive the run.
  ChoiceRun(const JobOptions& job_options, const JobHooks& job_hooks, JobReport& job_report);

  /// Notes that the user names this frame at `place`, which is an option, or a file and its line. If the clip
  /// lacks the frame, that is thrown now or once read() finds out.
  void expect_frame(std::int64_t frame, const std::string& place);

  /// As Replay::visit().
  void read(std::int64_t from, std::int64_t to, const OnFrame& on_frame);
  const GrayImage& mask() const { return clip_.mask(); }

  /// False once the job is to stop. `repeated` frames are read twice.
  bool show_progress(std::int64_t frames_read, std::int64_t repeated = 0) const;

  /// Runs `work` on the best device, and from the start on the next if that one fails.
  void on_a_device(const std::function<void(const Device&)>& work);

  /// Takes the results, in the clip's order.
  void add(const FollowedFrame& frame);

  /// Writes the files; if the job was interrupted, it saves what there is.
  void conclude();

  const JobOptions& options;
  const JobHooks& hooks;
  JobReport& report;
  exports::Choice choice;

 private:
  [[noreturn]] void refuse_frame(std::int64_t frame);
  void add_skipped_before(std::int64_t end, const FollowedFrame& next);
  void keep(const FollowedFrame& frame);
  void gather_warnings();

  Timer timer_;
  ChoiceOutputs outputs_;
  MemoryClaim memory_;
  video::Replay clip_;
  std::map<std::int64_t, std::string> expected_;
  io::FollowedSpool frames_;
  std::optional<FollowedFrame> latest_;
};

}  // namespace lktrack::pipeline
