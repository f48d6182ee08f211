#include "command.hpp"
#include "core/file_names.hpp"
#include "options/rules.hpp"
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
Of the exports, ply and stmap work without the video.

Examples:
  lktrack solve tracks.csv --size 1920x1080 --fov 70
  lktrack solve result.json --out path.tum)",
      [job](const Arguments& arguments) {
        job->input = arguments.inputs[0];
        options::resolve_outputs(*job);
        options::OutputOptions& output = job->output;
        if (output.trajectory.empty()) output.trajectory = clip_name(job->input) + ".trajectory.csv";
        job->camera.loops = false;
        return run_in_foreground(pipeline::run_solve_job, *job);
      }};
}

}  // namespace lktrack::app
