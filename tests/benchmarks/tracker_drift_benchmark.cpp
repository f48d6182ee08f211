// The error of tracks on rendered, H.264-compressed clips, with both motion models, as a Markdown table.
//
//   tracker_drift_benchmark [auto|gpu|cpu|INDEX]

#include <fmt/format.h>

#include <algorithm>

#include "renderer/clip_files.hpp"
#include "renderer/presets.hpp"
#include "renderer/track_errors.hpp"
#include "support/scratch_folder.hpp"
#include "tracking/tracker.hpp"
#include "video/source.hpp"

namespace {

using namespace lktrack;

std::vector<FrameTracks> track_file(const std::filesystem::path& path, tracking::Tracker&& tracker) {
  video::Source source(path, {});
  std::vector<FrameTracks> frames;
  while (const std::optional<Frame> frame = source.read()) {
    std::ranges::move(tracker.push(*frame), std::back_inserter(frames));
  }
  std::ranges::move(tracker.finish(), std::back_inserter(frames));
  return frames;
}

void print_row(std::string_view clip, tracking::MotionModel model, render::TrackErrors errors) {
  const auto median_at = [&](int age) { return render::quantile(errors.by_age[age], 0.5); };
  const auto wrong = std::ranges::count_if(errors.all, [](double error) { return error > 2; });
  const auto count = static_cast<double>(errors.all.size());
  fmt::print("| `{}` | `{}` | {:.2f} | {:.2f} | {:.2f} | {:.2f}% | {:.0f} |\n", clip,
             tracking::motion_model_names[static_cast<int>(model)], median_at(1), median_at(30),
             median_at(60), 100.0 * wrong / count, 1 + count / errors.tracks);
}

}  // namespace

int main(int argc, char** argv) try {
  const auto device = std::make_shared<tracking::TrackerDevice>(argc > 1 ? argv[1] : "auto");
  const test::ScratchFolder folder;
  fmt::print(
      "| Clip | Model | Age 1 | Age 30 | Age 60 | Over 2 px | Mean length "
      "|\n|---|---|---|---|---|---|---|\n");
  for (const char* name : {"walk", "zoom", "mover"}) {
    render::Renderer renderer(render::preset(name, 90));
    render::write_video(renderer, folder / "video.mp4");
    for (const tracking::MotionModel model :
         {tracking::MotionModel::affine, tracking::MotionModel::translation}) {
      print_row(
          name, model,
          {renderer, track_file(folder / "video.mp4", tracking::Tracker(device, {.motion_model = model}))});
    }
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "tracker_drift_benchmark: {}\n", error.what());
  return 1;
}
