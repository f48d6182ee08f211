#include "command.hpp"
#include "core/file_names.hpp"
#include "options/schema.hpp"
#include "run_job.hpp"

namespace lktrack::app {

Command solve_command() {
  const auto job = std::make_shared<options::JobOptions>(options::JobKind::solve);
  return {
      "solve",
      "Solve the camera from tracks made earlier or elsewhere.",
      {"TRACKS"},
      options::schema(*job),
      R"(TRACKS is lktrack's JSON, or a table with frame,track_id,x,y. The path goes to NAME.trajectory.csv.
With --video and the options of the first job, the result is that job's, with its loops and exports.

Examples:
  lktrack solve tracks.csv --video clip.mp4 --drop-tracks 3,17 --ground auto --export usd=shot.usda
  lktrack solve tracks.csv --size 1920x1080 --fov 70
  lktrack solve result.json --out path.tum)",
      [job](const Arguments& arguments) {
        Options defaults;
        if (job->output.result.empty() && job->output.trajectory.empty())
          defaults.set("out", clip_name(arguments.inputs[0]) + ".trajectory.csv");
        return run_in_foreground(solve, arguments, defaults);
      }};
}

}  // namespace lktrack::app
