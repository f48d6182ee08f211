#include "renderer/renderer.hpp"

#include <algorithm>

#include "camera/projection.hpp"
#include "renderer/random.hpp"

namespace lktrack::render {
namespace {

constexpr int span = 32;  // Pixels of a row that share a list of boxes.
constexpr int blur_samples = 12;

int surface_of(const Hit& hit) {
  return 6 * hit.box + hit.face;
}

std::uint8_t to_byte(float value) {
  return static_cast<std::uint8_t>(std::clamp(value + 0.5F, 0.0F, 255.0F));
}

}  // namespace

Renderer::Renderer(Clip clip) : clip_(std::move(clip)) {
  for (const Shot& shot : clip_.shots) stages_.emplace_back(shot.world);
}

int Renderer::frames() const {
  int count = 0;
  for (const Shot& shot : clip_.shots) count += shot.frames;
  return count;
}

Renderer::Moment Renderer::moment(int frame, double row) const {
  int shot = 0;
  while (shot + 1 < static_cast<int>(clip_.shots.size()) && frame >= clip_.shots[shot].frames)
    frame -= clip_.shots[shot++].frames;
  return {shot, time(frame) + clip_.readout_seconds * (row / std::max(1, clip_.camera.height - 1) - 0.5)};
}

Camera Renderer::camera(int frame) const {
  Camera zoomed = clip_.camera;
  const double factor = clip_.zoom ? clip_.zoom(time(frame)) : 1;
  zoomed.fx *= factor;
  zoomed.fy *= factor;
  return zoomed;
}

SE3d Renderer::world_from_camera(int frame) const {
  const Moment now = moment(frame, (clip_.camera.height - 1) / 2.0);
  return clip_.shots[now.shot].path(now.seconds);
}

void Renderer::prepare_rays(const Camera& lens) {
  if (lens.fx == rays_focal_) return;
  rays_focal_ = lens.fx;
  rays_.clear();
  for (int y = 0; y <= lens.height; ++y) {
    for (int x = 0; x <= lens.width; ++x) {
      Vec3d ray;
      rays_.push_back(unproject(lens, {1.0 * x, 1.0 * y}, ray) ? normalized(ray) : Vec3d{});
    }
  }
}

// One instant. A pixel whose surface differs from a neighbour's is cast again at 16 places.
void Renderer::expose(int frame, double delay, std::vector<Colour>& sums) {
  const int width = clip_.camera.width, height = clip_.camera.height;
  std::vector<Colour> colours(sums.size());
  std::vector<int> surfaces(sums.size());
  std::vector<Stage::Target> targets;
  for (const bool edges : {false, true}) {
    for (int y = 0; y < height; ++y) {
      const auto [shot, seconds] = moment(frame, y);
      const SE3d pose = clip_.shots[shot].path(seconds + delay);
      const Mat3d turn = to_matrix3(pose.rotation);
      Stage& stage = stages_[shot];
      const Vec3d* rays = &rays_[y * (width + 1)];
      for (int x = 0, listed = -1; x < width; ++x) {
        const int at = y * width + x;
        const auto differs = [&](bool exists, int step) {
          return exists && surfaces[at + step] != surfaces[at];
        };
        if (rays[x][2] == 0) continue;
        if (edges && !differs(x > 0, -1) && !differs(x + 1 < width, 1) && !differs(y > 0, -width) &&
            !differs(y + 1 < height, width))
          continue;
        const Vec3d ray = turn * rays[x];
        if (x > listed) {
          listed = x + span;
          stage.find_targets(pose.translation, ray, 2.0 * span / rays_focal_, seconds + delay, targets);
        }
        if (!edges) {
          const Hit hit = stage.cast(pose.translation, ray, targets);
          surfaces[at] = surface_of(hit);
          colours[at] = stage.shade(hit, ray, 1 / rays_focal_);
          continue;
        }
        const Vec3d right = turn * rays[x + 1] - ray, down = turn * rays[x + width + 1] - ray;
        Colour sum = 0x0008'0008'0008;
        for (int i = 0; i < 16; ++i) {
          const Vec3d part = ray + (i - 7.5) / 16 * right + (i * 5 % 16 - 7.5) / 16 * down;
          sum += stage.shade(stage.cast(pose.translation, part, targets), part, 1 / rays_focal_);
        }
        colours[at] = sum >> 4 & colour_bytes;
      }
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += colours[i];
}

// Calls store(pixel, red, green, blue) with exposure and noise applied.
template <class Store>
void Renderer::develop(int frame, Store store) {
  prepare_rays(camera(frame));
  const double open = clip_.shutter ? clip_.shutter(frame) : 0;
  const int samples = open > 0 ? blur_samples : 1;
  std::vector<Colour> sums(static_cast<std::size_t>(clip_.camera.width) * clip_.camera.height);
  for (int i = 0; i < samples; ++i) expose(frame, open * ((i + 0.5) / samples - 0.5), sums);
  const auto gain = static_cast<float>((clip_.exposure ? clip_.exposure(frame) : 1) / samples);
  Random random(std::uint64_t{clip_.shots.front().world.seed} << 32 | frame);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const float noise = static_cast<float>(clip_.noise) * random.nearly_normal();
    const auto channel = [&](int index) {
      return gain * static_cast<float>(static_cast<int>(sums[i] >> 16 * index & 0xffff)) + noise;
    };
    store(i, channel(0), channel(1), channel(2));
  }
}

Frame Renderer::frame(int index) {
  const GrayImage image = allocate_image(clip_.camera.width, clip_.camera.height);
  develop(index, [&](std::size_t i, float red, float green, float blue) {
    image.pixels.get()[i] = to_byte(0.299F * red + 0.587F * green + 0.114F * blue);
  });
  return {index, time(index), image, {}};
}

std::vector<std::uint8_t> Renderer::rgb(int frame) {
  std::vector<std::uint8_t> bytes(std::size_t{3} * clip_.camera.width * clip_.camera.height);
  develop(frame, [&](std::size_t i, float red, float green, float blue) {
    bytes[3 * i] = to_byte(red);
    bytes[3 * i + 1] = to_byte(green);
    bytes[3 * i + 2] = to_byte(blue);
  });
  return bytes;
}

SurfacePoint Renderer::point_under(int frame, const Vec2d& pixel) const {
  const auto [shot, seconds] = moment(frame, pixel[1]);
  const SE3d pose = clip_.shots[shot].path(seconds);
  Vec3d ray;
  unproject(camera(frame), pixel, ray);
  ray = rotate_unit(pose.rotation, normalized(ray));
  std::vector<Stage::Target> targets;
  stages_[shot].find_targets(pose.translation, ray, 0, seconds, targets);
  const Hit hit = stages_[shot].cast(pose.translation, ray, targets);
  return {hit.point, hit.box, shot};
}

std::optional<Vec2d> Renderer::pixel_of(int frame, const SurfacePoint& point) const {
  Vec2d pixel{0, clip_.camera.cy};
  // With a rolling shutter, the row decides the time, which decides the row.
  for (int round = 0; round < (clip_.readout_seconds == 0 ? 1 : 10); ++round) {
    const auto [shot, seconds] = moment(frame, pixel[1]);
    if (shot != point.shot) return {};
    const Vec3d in_camera =
        inverse(clip_.shots[shot].path(seconds)) * (point.position + stages_[shot].shift(point.box, seconds));
    if (in_camera[2] <= 0) return {};
    pixel = project(camera(frame), in_camera);
  }
  return pixel;
}

bool Renderer::visible(int frame, const SurfacePoint& point) const {
  const std::optional<Vec2d> pixel = pixel_of(frame, point);
  if (!pixel) return false;
  const double x = (*pixel)[0], y = (*pixel)[1];
  if (x < 0 || y < 0 || x > clip_.camera.width - 1 || y > clip_.camera.height - 1) return false;
  const SurfacePoint shown = point_under(frame, *pixel);
  return shown.box == point.box && norm(shown.position - point.position) < 1e-3;
}

}  // namespace lktrack::render
