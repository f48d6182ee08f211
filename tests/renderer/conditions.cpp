#include "renderer/conditions.hpp"

#include <algorithm>

#include "renderer/movers.hpp"
#include "renderer/overlays.hpp"
#include "renderer/presets.hpp"
#include "renderer/random.hpp"

namespace lktrack::render {
namespace {

/// Sways the camera, and moves the crop window so that the middle of the picture does not show it.
void stabilise(Clip& clip, double degrees, std::uint32_t seed) {
  const double phase = Random(seed).uniform(0, 100);
  const auto sway = [phase, amplitude = to_radians(degrees)](double seconds) {
    const double t = seconds + phase;
    return amplitude * Vec3d{0.5 * std::sin(5.9 * t) + 0.3 * std::sin(12.7 * t),
                             0.7 * std::sin(4.1 * t) + 0.3 * std::sin(10.3 * t), 0};
  };
  for (Shot& shot : clip.shots)
    shot.path = [sway, path = shot.path](double t) {
      return path(t) * SE3d{from_rotation_vector(sway(t)), {}};
    };
  clip.crop_shift = [sway, camera = clip.camera](double t) {
    const Vec3d angles = sway(t);
    return Vec2d{camera.fx * std::tan(angles[1]), -camera.fy * std::tan(angles[0])};
  };
}

/// Scales the exposure, and takes it to black and back within `fade` frames around each cut.
void set_exposure(Clip& clip, double brightness, int fade) {
  std::vector<int> cuts;
  int end = 0;
  for (std::size_t i = 0; fade > 0 && i + 1 < clip.shots.size(); ++i)
    cuts.push_back(end += clip.shots[i].frames);
  clip.exposure = [=, drift = clip.exposure](int frame) {
    double factor = brightness * drift(frame);
    for (const int cut : cuts) factor *= std::min(1.0, (std::abs(frame + 0.5 - cut) - 0.5) / (fade / 2.0));
    return factor;
  };
}

void add_movers(Shot& shot, const Conditions& conditions, double seconds) {
  add_crowd(shot, seconds, conditions.crowd);
  if (conditions.water) add_water(shot);
  if (conditions.foliage) add_foliage(shot, seconds);
  if (conditions.vehicle) add_vehicle(shot);
}

void set_lens(Clip& clip, const Conditions& conditions, double seconds) {
  Camera& camera = clip.camera;
  if (conditions.fov) camera.fx = camera.fy = focal_from_fov(*conditions.fov, camera.width);
  if (conditions.sphere) camera = equirectangular_camera(camera.width, camera.height);
  camera.fx /= conditions.squeeze;
  clip.stretch = conditions.stretch;
  if (conditions.zoom != 1) {
    clip.zoom = [seconds, last = conditions.zoom](double t) {
      return std::lerp(1.0, last, (1 - std::cos(std::numbers::pi * t / seconds)) / 2);
    };
  }
}

void add_overlays(Clip& clip, const Conditions& conditions, std::uint32_t seed) {
  const int width = clip.camera.width, height = clip.camera.height;
  if (conditions.ruler) clip.overlays.push_back(ruler(width, height, seed));
  if (conditions.bonnet > 0)
    clip.overlays.push_back(bonnet(width, height, conditions.bonnet, conditions.dim_bonnet, seed));
  if (conditions.text) clip.overlays.push_back(burnt_in_text(width, height, seed));
  if (conditions.title > 0) clip.overlays.push_back(title_card(width, height, conditions.title, seed));
}

}  // namespace

Clip preset_under(const Conditions& conditions, std::string_view name, int frames, int width, int height,
                  std::uint32_t seed) {
  Clip clip = preset(name, frames, width, height, seed);
  if ((conditions.dissolve > 0 || conditions.fade > 0) && clip.shots.size() == 1) {
    clip.shots.push_back(preset(name, frames, width, height, seed + 1000).shots.front());
    clip.shots[0].frames = frames / 2;
    clip.shots[1].frames = frames - frames / 2;
  }
  clip.dissolve = conditions.dissolve;
  clip.noise = conditions.noise;
  clip.shutter = [open = conditions.shutter_ms / 1000](int) { return open; };
  if (conditions.readout_ms) clip.readout_seconds = *conditions.readout_ms / 1000;
  for (Shot& shot : clip.shots) {
    add_movers(shot, conditions, shot.frames / clip.fps);
    if (conditions.shake > 0) shot.path = shaken(shot.path, conditions.shake);
  }
  set_lens(clip, conditions, frames / clip.fps);
  if (conditions.stabilise > 0) stabilise(clip, conditions.stabilise, seed);
  set_exposure(clip, conditions.brightness, conditions.fade);
  add_overlays(clip, conditions, seed);
  return clip;
}

}  // namespace lktrack::render
