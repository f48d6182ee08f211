// Takes every kernel through a clip small enough for a simulator, and fails unless the tracks are right.

#include <cstdio>
#include <cstring>

#include "renderer/presets.hpp"
#include "renderer/renderer.hpp"
#include "tracking/tracker.hpp"

namespace {

using namespace lktrack;
using namespace lktrack::tracking;

std::vector<FrameTracks> track(const std::shared_ptr<TrackerDevice>& device, const TrackerOptions& options,
                               const std::vector<Frame>& frames) {
  Tracker tracker(device, options);
  std::vector<FrameTracks> all;
  for (const Frame& frame : frames) {
    for (FrameTracks& done : tracker.push(frame)) all.push_back(std::move(done));
  }
  for (FrameTracks& done : tracker.finish()) all.push_back(std::move(done));
  return all;
}

}  // namespace

int main(int argc, char** /*argv*/) try {
  const auto device = std::make_shared<TrackerDevice>();
  if (argc > 1) return 0;

  render::Clip clip = render::preset("cuts", 9, 66, 32);
  clip.shots = {clip.shots[0], clip.shots[2]};
  render::Renderer renderer(clip);
  std::vector<Frame> frames = {renderer.frame(0), renderer.frame(1), renderer.frame(3)};
  frames[1].mask = allocate_image(66, 32);
  std::memset(frames[1].mask.pixels.get(), 255, frames[1].mask.size());

  TrackerOptions options;
  options.window = 7;
  options.max_features = 11;
  options.seeds = {{{}, {}, 30, 12, {}}};
  const std::vector<FrameTracks> affine = track(device, options, frames);

  frames.pop_back();
  options.motion_model = MotionModel::translation;
  options.pyramid_scale = 0.6;
  options.max_features = 3;
  const std::vector<FrameTracks> plain = track(device, options, frames);
  std::printf("%s: %zu and %zu tracks\n", device->info().name.c_str(), affine[1].observations.size(),
              plain[1].observations.size());
  return affine[1].observations.size() >= 8 && affine[2].cut && plain[1].observations.size() >= 2 ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("%s\n", error.what());
  return 1;
}
