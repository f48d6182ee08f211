#include "command.hpp"
#include "core/file_names.hpp"
#include "options/schema.hpp"
#include "run_job.hpp"

namespace lktrack::app {

Command track_command() {
  const auto job = std::make_shared<options::JobOptions>();
  return {"",
          "Track the features of a video and solve its camera.",
          {"INPUT"},
          options::schema(*job),
          R"(INPUT is a video, an image, a folder of images, a pattern such as shot.%04d.png, or - for a pipe.

Other commands, each with its own --help:
  solve, follow, plane, stabilize, batch, compare, probe, devices, manual, completion

Examples:
  lktrack clip.mp4 --out tracks.csv            also writes tracks.trajectory.csv
  lktrack clip.mp4 --camera camera.yaml --no-tracks --trajectory path.tum
  lktrack clip.mp4 --export colmap=scene --report report.html
  lktrack frames/ --fps 24 --points points.csv --no-solve --out -)",
          [job](const Arguments& arguments) {
            Options defaults;
            if (job->output.result.empty())
              defaults.set("out", clip_name(arguments.inputs[0]) + ".tracks.csv");
            return run_in_foreground(track, arguments, defaults);
          }};
}

}  // namespace lktrack::app
