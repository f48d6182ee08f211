// Takes every kernel through a clip small enough for a simulator, and fails unless the tracks are right.

#include <cmath>
#include <cstdio>
#include <cstring>

#include "renderer/presets.hpp"
#include "renderer/renderer.hpp"
#include "renderer/stereo.hpp"
#include "tracking/tracker.hpp"

namespace {

using namespace lktrack;
using namespace lktrack::tracking;

std::vector<FrameTracks> track(const std::shared_ptr<TrackerDevice>& device, const TrackerOptions& options,
                               const std::vector<Frame>& frames, const CameraSetup& cameras = {}) {
  Tracker tracker(device, options);
  tracker.set_cameras(cameras);
  std::vector<FrameTracks> all;
  for (const Frame& frame : frames) {
    for (FrameTracks& done : tracker.push(frame)) all.push_back(std::move(done));
  }
  for (FrameTracks& done : tracker.finish()) all.push_back(std::move(done));
  return all;
}

/// The left picture of the last pair is blank.
bool matches_pairs(const std::shared_ptr<TrackerDevice>& device, const TrackerOptions& options) {
  const render::Clip clip = render::preset("walk", 3, 66, 32);
  CameraSetup cameras;
  cameras.camera = clip.camera;
  const RigCamera& mounted = cameras.right.emplace(render::right_camera(clip.camera, 0.2, true));
  render::Renderer left(clip), right(render::right_clip(clip, mounted));
  std::vector<Frame> frames;
  for (int index = 0; index < 3; ++index)
    frames.emplace_back(left.frame(index)).right = right.frame(index).image;
  std::memset(frames[2].image.pixels.get(), 128, frames[2].image.size());
  const std::vector<FrameTracks> done = track(device, options, frames, cameras);
  std::printf("%zu and %zu right matches\n", done[1].right.size(), done[2].right.size());
  return done[1].right.size() >= 3 && done[2].right.size() >= 2;
}

/// A seed at the edge of one chart is turned into the other, and lands 5° from where it began.
bool tracks_sphere(const std::shared_ptr<TrackerDevice>& device, TrackerOptions options) {
  render::Clip clip = render::preset("pan", 3, 128, 64);
  CameraSetup cameras;
  cameras.camera = clip.camera = equirectangular_camera(128, 64);
  clip.fps = 8;
  render::Renderer renderer(clip);
  std::vector<Frame> frames = {renderer.frame(0), renderer.frame(1), renderer.frame(2)};
  frames[0].mask = allocate_image(128, 64);
  std::memset(frames[0].mask.pixels.get(), 255, frames[0].mask.size());
  options.detect_corners = false;
  options.seeds = {{{}, {}, 15.6F, 32, {}}};
  const std::vector<Observation> last = track(device, options, frames, cameras)[2].observations;
  const float x = last.empty() ? 0 : last[0].x;
  std::printf("the seed on the sphere ends at x = %.2f\n", x);
  return std::abs(x - (15.6 - 5 * 128 / 360.0)) < 0.4;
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

  options.max_features = 7;
  if (!matches_pairs(device, options) || !tracks_sphere(device, options)) return 1;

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
