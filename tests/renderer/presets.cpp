#include "renderer/presets.hpp"

#include <algorithm>
#include <stdexcept>

#include "renderer/random.hpp"

namespace lktrack::render {
namespace {

constexpr double floor_level = 1.5;
constexpr double full_turn = 2 * std::numbers::pi;

Box standing_box(double x, double z, Random& random) {
  const double half = random.uniform(0.25, 0.42), top = random.uniform(-0.3, 0.8);
  return {{x - half, top, z - half}, {x + half, floor_level, z + half}};
}

World hall(double half_width, double length, std::uint32_t seed) {
  return {.room = {{-half_width, -1.5, -2}, {half_width, floor_level, length + 7}}, .seed = seed};
}

SE3d walk_path(double t) {
  const double x = 2 * std::sin(0.45 * t - 0.5);
  return look_at({x, 0.08 * std::sin(2.1 * t), -3.3 + 0.25 * std::sin(1.1 * t)}, {0.45 * x, 0.45, 1});
}

SE3d forward_path(double t) {
  const Vec3d eye{0.25 * std::sin(0.9 * t), 0.05 * std::sin(2.3 * t), 1.2 * t};
  return look_at(eye, eye + Vec3d{0.12 * std::sin(0.7 * t), 0.08, 1});
}

SE3d pan_path(double t) {
  const Vec3d eye{0, 0, -3.3};
  const double angle = to_radians(20 * t - 20);
  return look_at(eye, eye + Vec3d{std::sin(angle), 0.1 + 0.06 * std::sin(1.3 * t), std::cos(angle)});
}

CameraPath circle_path(double seconds, bool inwards) {
  return [=](double t) {
    const double angle = full_turn * t / seconds;
    const Vec3d out{std::sin(angle), 0, -std::cos(angle)},
        eye = (inwards ? 3.3 : 2.1) * out + Vec3d{0, 0.15 * std::sin(3 * angle), 0};
    return look_at(eye, inwards ? Vec3d{0, 0.5, 0} : eye + out + Vec3d{0, 0.15, 0});
  };
}

Shot turntable_shot(int frames, std::uint32_t seed) {
  Shot shot{.world = {.room = furnished_room(seed).room, .seed = seed},
            .path =
                [](double) {
                  return look_at({0, -0.7, -3.4}, {0, 0.55, 0});
                },
            .frames = frames,
            .subject = 0};
  Random random(seed);
  std::vector<Box>& parts = shot.world.boxes;
  parts.push_back({{-0.75, 1, -0.75}, {0.75, 1.4, 0.75}});
  for (int i = 0; i < 3; ++i) {
    const double angle = full_turn * (i + random.uniform(0, 0.5)) / 3;
    parts.push_back(standing_box(0.35 * std::cos(angle), 0.35 * std::sin(angle), random));
    parts.back().low[1] = -0.35 + 0.3 * i;
    parts.back().high[1] = 1;
  }
  const double speed = to_radians(random.uniform(20, 40)) * (seed % 2 == 0 ? 1 : -1);
  for (Box& part : parts) part.turn = [speed](double t) { return speed * t; };
  return shot;
}

Shot make_shot(std::string_view name, int frames, double fps, std::uint32_t seed) {
  if (name == "turntable") return turntable_shot(frames, seed);
  const double seconds = frames / fps;
  Shot shot{furnished_room(seed), walk_path, frames};
  if (name == "orbit" || name == "lap") shot.path = circle_path(seconds, name == "orbit");
  if (name == "pan") shot.path = pan_path;
  if (name == "static") shot.path = [](double) { return walk_path(0); };
  if (name == "shaky") shot.path = shaken(walk_path, 1.2);
  if (name == "mover") {
    shot.world.boxes.push_back({{-0.35, -0.5, -1.75}, {0.35, floor_level, -1.6}, [](double t) {
                                  return Vec3d{-0.9 * std::sin(0.9 * t - 0.3), 0, 0};
                                }});
  }
  if (name == "corridor") {
    shot = {hall(1.5, 1.2 * seconds + 10, seed), forward_path, frames};
    shot.world.repeat = 2;
  }
  if (name == "forward") {
    shot = {hall(3, 1.2 * seconds, seed), forward_path, frames};
    Random random(seed);
    for (int i = 1; i < 1.2 * seconds + 6; ++i) {
      shot.world.boxes.push_back(standing_box((i % 2 == 0 ? 1 : -1) * random.uniform(1.2, 2.4), i, random));
    }
  }
  return shot;
}

}  // namespace

SE3d look_at(const Vec3d& eye, const Vec3d& target) {
  const Vec3d z = normalized(target - eye), x = normalized(cross(Vec3d{0, 1, 0}, z)), y = cross(z, x);
  return {from_matrix(Mat3d{x[0], y[0], z[0], x[1], y[1], z[1], x[2], y[2], z[2]}), eye};
}

CameraPath shaken(CameraPath path, double degrees) {
  return [path = std::move(path), amplitude = to_radians(degrees)](double t) {
    const auto wave = [t](double slow, double fast) {
      return std::sin(full_turn * slow * t + fast) + 0.25 * std::sin(full_turn * fast * t);
    };
    return path(t) * SE3d{from_rotation_vector(
                              amplitude * Vec3d{0.7 * wave(2.3, 5.9), wave(1.9, 4.7), 0.4 * wave(2.9, 6.7)}),
                          {}};
  };
}

World furnished_room(std::uint32_t seed) {
  World world{.room = {{-5, -2, -5}, {5, floor_level, 5}}, .seed = seed};
  Random random(seed);
  for (int i = 0; i < 3; ++i) {
    const double angle = full_turn * (i + random.uniform(0, 0.5)) / 3;
    world.boxes.push_back(standing_box(std::cos(angle), std::sin(angle), random));
  }
  for (int i = 0; i < 4; ++i) {
    const double x = random.uniform(3.3, 4.3), z = random.uniform(3.3, 4.3);
    world.boxes.push_back(standing_box(i % 2 == 0 ? x : -x, i < 2 ? z : -z, random));
  }
  return world;
}

std::vector<std::string> preset_names() {
  return {"walk",  "forward", "orbit", "lap",      "pan",  "static",   "zoom",
          "mover", "shaky",   "wide",  "corridor", "cuts", "turntable"};
}

Clip preset(std::string_view name, int frames, int width, int height, std::uint32_t seed) {
  if (std::ranges::count(preset_names(), name) == 0)
    throw std::invalid_argument("no preset " + std::string(name));
  Clip clip{centred_camera(width, height, focal_from_fov(name == "wide" ? 90 : 65, width)), {}};
  clip.shots = {make_shot(name, frames, clip.fps, seed)};
  clip.exposure = [frames](int frame) { return 1 + 0.08 * std::sin(full_turn * frame / frames); };
  if (name == "zoom")
    clip.zoom = [seconds = frames / clip.fps](double t) {
      return 1.25 - 0.25 * std::cos(full_turn / 2 * t / seconds);
    };
  if (name == "shaky") clip.readout_seconds = 0.025;
  if (name == "wide") {
    clip.camera.model = CameraModel::opencv;
    clip.camera.distortion[0] = -0.2;
    clip.camera.distortion[1] = 0.05;
  }
  if (name == "cuts") {
    clip.shots = {make_shot("walk", frames / 3, clip.fps, seed),
                  make_shot("pan", frames / 3, clip.fps, seed + 1),
                  make_shot("forward", frames - 2 * (frames / 3), clip.fps, seed + 2)};
  }
  for (Shot& shot : clip.shots) shot.world.texels_per_metre = std::clamp(width / 5.0, 64.0, 256.0);
  return clip;
}

}  // namespace lktrack::render
