#include "renderer/renderer.hpp"

#include <algorithm>

#include "camera/rays.hpp"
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

float channel_of(Colour colour, int index) {
  return static_cast<float>(static_cast<int>(colour >> 16 * index & 0xffff));
}

float luma(float red, float green, float blue) {
  return 0.299F * red + 0.587F * green + 0.114F * blue;
}

float painted(float value, const Paint& paint, int channel, float gain) {
  return std::lerp(value, gain * channel_of(paint.colour, channel), static_cast<float>(paint.opacity) / 256);
}

}  // namespace

Renderer::Renderer(Clip clip) : clip_(std::move(clip)) {
  for (const Shot& shot : clip_.shots) stages_.emplace_back(shot.world);
}

int Renderer::first_frame(int shot) const {
  int count = 0;
  for (int i = 0; i < shot; ++i) count += clip_.shots[i].frames;
  return count;
}

int Renderer::frames() const {
  return first_frame(static_cast<int>(clip_.shots.size()));
}

Renderer::Moment Renderer::moment_in(int shot, int frame, double row) const {
  return {shot, time(frame - first_frame(shot)) +
                    clip_.readout_seconds * (row / std::max(1, clip_.camera.height - 1) - 0.5)};
}

Renderer::Moment Renderer::moment(int frame, double row) const {
  int shot = 0;
  while (shot + 1 < static_cast<int>(clip_.shots.size()) && frame >= first_frame(shot + 1)) ++shot;
  return moment_in(shot, frame, row);
}

double Renderer::share_of(int shot, int frame) const {
  const auto begun = [&](int which) -> double {
    if (which == 0 || which == static_cast<int>(clip_.shots.size())) return which == 0;
    return std::clamp(0.5 + (frame + 0.5 - first_frame(which)) / (clip_.dissolve + 1e-9), 0.0, 1.0);
  };
  return begun(shot) - begun(shot + 1);
}

Vec2d Renderer::unstretched(const Vec2d& pixel) const {
  const double x = pixel[0] - clip_.camera.cx;
  return {pixel[0] - clip_.stretch * x * std::abs(x) / (clip_.camera.width / 2.0), pixel[1]};
}

Vec2d Renderer::stretched(const Vec2d& pixel) const {
  if (clip_.stretch == 0) return pixel;
  const double x = pixel[0] - clip_.camera.cx;
  const double root = std::sqrt(std::max(0.0, 1 - 8 * clip_.stretch * std::abs(x) / clip_.camera.width));
  return {clip_.camera.cx + 2 * x / (1 + root), pixel[1]};
}

Camera Renderer::camera(int frame) const {
  Camera zoomed = clip_.camera;
  const double factor = clip_.zoom ? clip_.zoom(time(frame)) : 1;
  zoomed.fx *= factor;
  zoomed.fy *= factor;
  if (clip_.crop_shift) {
    const Vec2d shift = factor * clip_.crop_shift(moment(frame, clip_.camera.cy).seconds);
    zoomed.cx += shift[0];
    zoomed.cy += shift[1];
  }
  return zoomed;
}

SE3d Renderer::world_from_camera(int frame) const {
  const Moment now = moment(frame, (clip_.camera.height - 1) / 2.0);
  const Shot& shot = clip_.shots[now.shot];
  const SE3d pose = shot.path(now.seconds);
  return shot.subject < 0 ? pose
                          : inverse(stages_[now.shot].world_from_box(shot.subject, now.seconds)) * pose;
}

void Renderer::prepare_rays(const Camera& lens) {
  if (lens.fx == rays_lens_.fx && lens.cx == rays_lens_.cx && lens.cy == rays_lens_.cy) return;
  rays_lens_ = lens;
  rays_.clear();
  for (int y = 0; y <= lens.height; ++y) {
    for (int x = 0; x <= lens.width; ++x) {
      Vec3d ray;
      rays_.push_back(ray_through(lens, unstretched({1.0 * x, 1.0 * y}), ray) ? normalized(ray) : Vec3d{});
    }
  }
}

// One instant. A pixel whose surface differs from a neighbour's is cast again at 16 places.
void Renderer::expose(int shot, int frame, double delay, std::vector<Colour>& sums) {
  const int width = clip_.camera.width, height = clip_.camera.height;
  std::vector<Colour> colours(sums.size());
  std::vector<int> surfaces(sums.size());
  std::vector<Stage::Target> targets;
  for (const bool edges : {false, true}) {
    for (int y = 0; y < height; ++y) {
      const double seconds = moment_in(shot, frame, y).seconds + delay;
      const SE3d pose = clip_.shots[shot].path(seconds);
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
          stage.find_targets(pose.translation, ray, 2.0 * span / rays_lens_.fx, seconds, targets);
        }
        if (!edges) {
          const Hit hit = stage.cast(pose.translation, ray, targets);
          surfaces[at] = surface_of(hit);
          colours[at] = stage.shade(hit, 1 / rays_lens_.fx, seconds);
          continue;
        }
        const Vec3d right = turn * rays[x + 1] - ray, down = turn * rays[x + width + 1] - ray;
        Colour sum = 0x0008'0008'0008;
        for (int i = 0; i < 16; ++i) {
          const Vec3d part = ray + (i - 7.5) / 16 * right + (i * 5 % 16 - 7.5) / 16 * down;
          sum += stage.shade(stage.cast(pose.translation, part, targets), 1 / rays_lens_.fx, seconds);
        }
        colours[at] = sum >> 4 & colour_bytes;
      }
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += colours[i];
}

// The sums of `samples` instants within the `open` seconds of the shutter, over the shots that the frame
// shows.
std::vector<Colour> Renderer::gather_light(int frame, int samples, double open) {
  std::vector<Colour> mixed(static_cast<std::size_t>(clip_.camera.width) * clip_.camera.height);
  for (int shot = 0; shot < static_cast<int>(clip_.shots.size()); ++shot) {
    const double share = share_of(shot, frame);
    if (share == 0) continue;
    std::vector<Colour> sums(mixed.size());
    for (int i = 0; i < samples; ++i) expose(shot, frame, open * ((i + 0.5) / samples - 0.5), sums);
    if (share == 1) return sums;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      for (int channel = 0; channel < 3; ++channel)
        mixed[i] += static_cast<Colour>(std::lround(share * channel_of(sums[i], channel))) << 16 * channel;
    }
  }
  return mixed;
}

// Calls store(pixel, red, green, blue) with exposure, noise and overlays applied.
template <class Store>
void Renderer::develop(int frame, Store store) {
  prepare_rays(camera(frame));
  const double open = clip_.shutter ? clip_.shutter(frame) : 0;
  const int samples = open > 0 ? blur_samples : 1;
  const std::vector<Colour> sums = gather_light(frame, samples, open);
  const double exposure = clip_.exposure ? clip_.exposure(frame) : 1;
  const auto gain = static_cast<float>(exposure / samples);
  std::vector<std::vector<Paint>> filmed, burnt_in;
  for (const Overlay& overlay : clip_.overlays) {
    std::vector<Paint> layer = overlay.pixels(frame);
    if (!layer.empty()) (overlay.burnt_in ? burnt_in : filmed).push_back(std::move(layer));
  }
  Random random(std::uint64_t{clip_.shots.front().world.seed} << 32 | clip_.sensor << 24 | frame);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const float noise = static_cast<float>(clip_.noise) * random.nearly_normal();
    const auto channel = [&](int index) {
      float value = gain * channel_of(sums[i], index);
      for (const auto& layer : filmed) value = painted(value, layer[i], index, static_cast<float>(exposure));
      value += noise;
      for (const auto& layer : burnt_in) value = painted(value, layer[i], index, 1);
      return value;
    };
    store(i, channel(0), channel(1), channel(2));
  }
}

Frame Renderer::frame(int index) {
  const GrayImage image = allocate_image(clip_.camera.width, clip_.camera.height);
  develop(index, [&](std::size_t i, float red, float green, float blue) {
    image.pixels.get()[i] = to_byte(luma(red, green, blue));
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

std::vector<std::uint16_t> Renderer::gray16(int frame, int low, int high) {
  std::vector<std::uint16_t> values(static_cast<std::size_t>(clip_.camera.width) * clip_.camera.height);
  develop(frame, [&](std::size_t i, float red, float green, float blue) {
    const double share = std::clamp(luma(red, green, blue) / 255.0, 0.0, 1.0);
    values[i] = static_cast<std::uint16_t>(std::lround(low + share * (high - low)));
  });
  return values;
}

SurfacePoint Renderer::point_under(int frame, const Vec2d& pixel) const {
  const auto [shot, seconds] = moment(frame, pixel[1]);
  const SE3d pose = clip_.shots[shot].path(seconds);
  Vec3d ray;
  ray_through(camera(frame), unstretched(pixel), ray);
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
    const Vec3d in_camera = inverse(clip_.shots[shot].path(seconds)) *
                            (stages_[shot].world_from_box(point.box, seconds) * point.position);
    if (depth_along_ray(clip_.camera, in_camera) <= 0) return {};
    pixel = stretched(pixel_of_ray(camera(frame), in_camera));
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
