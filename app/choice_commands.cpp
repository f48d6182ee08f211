// `lktrack follow` and `lktrack plane`.

#include "command.hpp"
#include "console.hpp"
#include "core/file_names.hpp"
#include "options/rules.hpp"
#include "options/schema.hpp"
#include "signals.hpp"

namespace lktrack::app {
namespace {

Command choice_command(options::JobKind kind, const char* name, const char* description, const char* notes) {
  const auto job = std::make_shared<options::JobOptions>(kind);
  return {name, description, {"INPUT"}, options::schema(*job), notes, [job](const Arguments& arguments) {
            job->input = arguments.inputs[0];
            if (job->output.result.empty() && !job->only_picks())
              job->output.result = clip_name(job->input) + "." + options::default_result_name(job->kind);
            catch_interruptions();
            const pipeline::JobReport report =
                pipeline::run_choice_job(*job, {.interrupted = is_interrupted, .progress = show_progress});
            log_report(report);
            return report.outcome();
          }};
}

}  // namespace

Command follow_command() {
  return choice_command(
      options::JobKind::follow, "follow", "Follow chosen points through a clip, in both directions.",
      R"(INPUT is a video, a folder of images or a pattern. Rows of --points that share a track_id or a name are keys
of one point, and the result passes through each.

Examples:
  lktrack follow clip.mp4 --report pick.html        click the points, and save queries.csv
  lktrack follow clip.mp4 --points queries.csv --out followed.csv --overlay check.mp4
  lktrack follow throw.mp4 --points ball.csv --ruler 40,600,420,600=1m --zero 40,600 --report throw.html)");
}

Command plane_command() {
  return choice_command(
      options::JobKind::plane, "plane", "Follow the four corners of a flat surface, in both directions.",
      R"(INPUT is a video, a folder of images or a pattern. Corners may lie outside the picture.

Examples:
  lktrack plane clip.mp4 --report pick.html         click the corners, and save corners.toml
  lktrack plane clip.mp4 --config corners.toml --export nuke=pin.nk --export ae=pin.txt
  lktrack plane clip.mp4 --corners 210,90,470,104,462,260,204,251 --insert logo.png --overlay shot.mp4)");
}

}  // namespace lktrack::app
