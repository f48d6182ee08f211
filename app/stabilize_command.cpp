#include "command.hpp"
#include "console.hpp"
#include "core/file_names.hpp"
#include "options/rules.hpp"
#include "options/schema.hpp"
#include "signals.hpp"

namespace lktrack::app {

Command stabilize_command() {
  const auto job = std::make_shared<options::JobOptions>(options::JobKind::stabilize);
  return {
      "stabilize",
      "Take the shake and the rolling shutter out of a video.",
      {"INPUT"},
      options::schema(*job),
      R"(INPUT is a video, a folder of images or a pattern. Its sound, frame times, colour and bit depth are kept.

Examples:
  lktrack stabilize clip.mp4 --out steady.mp4
  lktrack stabilize walk.mp4 --smooth 2 --max-crop 20%      steadier, in a tighter frame
  lktrack stabilize view.mp4 --lock --transforms moves.csv)",
      [job](const Arguments& arguments) {
        job->input = arguments.inputs[0];
        if (job->output.result.empty())
          job->output.result = clip_name(job->input) + "." + options::default_result_name(job->kind);
        catch_interruptions();
        const pipeline::JobReport report = pipeline::run_stabilize_job(*job, {.interrupted = is_interrupted,
                                                                              .progress = show_progress,
                                                                              .log = story_logger(),
                                                                              .process_ends = true});
        log_report(report);
        return report.outcome();
      }};
}

}  // namespace lktrack::app
