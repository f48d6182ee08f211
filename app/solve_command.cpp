#include <utility>

#include "core/errors.hpp"
#include "job_arguments.hpp"
#include "option_kinds.hpp"
#include "pipeline/paths.hpp"
#include "run_job.hpp"

namespace lktrack::app {

Command solve_command() {
  const auto job = std::make_shared<pipeline::JobOptions>();
  const auto set_size = [&size = job->size](const std::string& text) {
    const std::string lower = io::to_lower_ascii(text);
    const auto [width, height] = split_at(lower, 'x', "WxH, such as 1920x1080");
    size = {number_between(width, 1, video::max_frame_side),
            number_between(height, 1, video::max_frame_side)};
  };
  Option out = output_option("out", "The same as --trajectory; - is stdout", job->output.result);
  out.letter = 'o';
  std::vector<OptionGroup> groups =
      job_option_groups(*job, {"trajectory", "summary", "save-camera", "scale", "camera", "focal", "fov",
                               "focal-mm", "sensor-width", "zoom", "readout", "no-loops", "fps", "export",
                               "segment", "report", "min-solved", "max-rmse", "solver"});
  groups[0].options.insert(groups[0].options.begin(), out);
  groups.insert(
      groups.begin(),
      {"Tracks",
       {{"size", "WxH", "The size of the frames; JSON has its own", Option::Kind::text, set_size}}});
  return {
      "solve",
      "Solve the camera from tracks made earlier or elsewhere.",
      {"TRACKS"},
      groups,
      R"(TRACKS is lktrack's JSON, or a table with frame,track_id,x,y. The path goes to NAME.trajectory.csv.
Of the exports, ply and stmap work without the video.

Examples:
  lktrack solve tracks.csv --size 1920x1080 --fov 70
  lktrack solve result.json --out path.tum)",
      [job](const Arguments& arguments) {
        job->input = arguments.inputs[0];
        pipeline::OutputOptions& output = job->output;
        if (!output.result.empty() && !output.trajectory.empty()) {
          throw UsageError("for solve, --out and --trajectory are the same; give one of them");
        }
        if (output.trajectory.empty()) output.trajectory = std::exchange(output.result, {});
        if (output.trajectory.empty())
          output.trajectory = pipeline::clip_name(job->input) + ".trajectory.csv";
        job->camera.loops = false;
        return run_in_foreground(pipeline::run_solve_job, *job);
      }};
}

}  // namespace lktrack::app
