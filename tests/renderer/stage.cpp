#include "renderer/stage.hpp"

#include <algorithm>
#include <limits>

namespace lktrack::render {
namespace {

Vec3d reciprocals(const Vec3d& ray) {
  Vec3d result;
  for (int axis = 0; axis < 3; ++axis) result[axis] = 1 / (ray[axis] == 0 ? 1e-30 : ray[axis]);
  return result;
}

/// Crossing waves, 1 to 2 m long and of about 1 Hz. Each component is at most 1.
Vec2d waves(double u, double v, double t) {
  return {0.6 * std::sin(3.1 * u + 1.3 * v - 4.3 * t) + 0.4 * std::sin(5.3 * v - 2.2 * u + 6.9 * t),
          0.6 * std::sin(3.7 * v - 0.9 * u - 3.4 * t) + 0.4 * std::sin(4.9 * u + 2.6 * v + 7.7 * t)};
}

}  // namespace

SE3d Stage::world_from_box(int box, double seconds) const {
  if (box < 0) return {};
  const Box& moved = world_.boxes[box];
  return {from_rotation_vector(Vec3d{0, moved.turn ? moved.turn(seconds) : 0, 0}),
          moved.shift ? moved.shift(seconds) : Vec3d{}};
}

void Stage::find_targets(const Vec3d& eye, const Vec3d& axis, double angle, double seconds,
                         std::vector<Target>& targets) const {
  const int count = static_cast<int>(world_.boxes.size());
  if (seconds != posed_at_) {
    posed_at_ = seconds;
    poses_.clear();
    for (int i = 0; i < count; ++i) poses_.push_back(world_from_box(i, seconds));
  }
  targets.clear();
  for (int i = 0; i < count; ++i) {
    const Box& box = world_.boxes[i];
    const auto unturned = [&](const Vec3d& v) {
      return box.turn ? inverse_rotate_unit(poses_[i].rotation, v) : v;
    };
    const Vec3d from = unturned(eye - poses_[i].translation), along = unturned(axis),
                centre = (box.low + box.high) / 2.0 - from;
    const double reach = norm(box.high - box.low) / 2 + angle * norm(centre);
    const Vec3d nearest = std::max(0.0, dot(centre, along)) * along;
    if (squared_norm(centre - nearest) <= reach * reach) targets.push_back({i, from, poses_[i].rotation});
  }
}

Hit Stage::cast(const Vec3d& eye, const Vec3d& ray, const std::vector<Target>& targets) const {
  Hit hit{std::numeric_limits<double>::infinity(), -1, 0, eye};
  const Vec3d reciprocal = reciprocals(ray);
  Vec3d hit_ray = ray;
  for (int axis = 0; axis < 3; ++axis) {
    const bool high = reciprocal[axis] > 0;
    const double distance =
        ((high ? world_.room.high : world_.room.low)[axis] - eye[axis]) * reciprocal[axis];
    if (distance < hit.distance) hit.distance = distance, hit.face = 2 * axis + high;
  }
  for (const Target& target : targets) {
    const Box& box = world_.boxes[target.box];
    const Vec3d own_ray = box.turn ? inverse_rotate_unit(target.rotation, ray) : ray;
    const Vec3d own_reciprocal = box.turn ? reciprocals(own_ray) : reciprocal;
    double enter = 0, leave = hit.distance;
    int face = -1;
    for (int axis = 0; axis < 3; ++axis) {
      const double low = (box.low[axis] - target.eye[axis]) * own_reciprocal[axis];
      const double high = (box.high[axis] - target.eye[axis]) * own_reciprocal[axis];
      if (std::min(low, high) > enter) enter = std::min(low, high), face = 2 * axis + (high < low);
      leave = std::min(leave, std::max(low, high));
    }
    if (face >= 0 && enter < leave) hit = {enter, target.box, face, target.eye}, hit_ray = own_ray;
  }
  hit.point += hit.distance * hit_ray;
  hit.facing = std::abs(hit_ray[hit.face / 2]);
  return hit;
}

Colour Stage::shade(const Hit& hit, double pixel_angle, double seconds) {
  const Box& box = hit.box < 0 ? world_.room : world_.boxes[hit.box];
  const int axis = hit.face / 2, across = axis == 0 ? 2 : 0, down = axis == 1 ? 2 : 1;
  const double density = world_.texels_per_metre, repeat = hit.box < 0 ? world_.repeat : 0;
  const int index = 6 * (hit.box + 1) + hit.face;
  std::optional<Texture>& texture = textures_[index];
  if (!texture) {
    const auto texels = [&](int along) {
      return 2 + static_cast<int>(density * (repeat > 0 ? repeat : box.high[along] - box.low[along]));
    };
    texture.emplace(texels(across), texels(down), density, std::uint64_t{world_.seed} << 16 | index);
  }
  double u = hit.point[across] - box.low[across], v = hit.point[down] - box.low[down];
  if (repeat > 0) u -= repeat * std::floor(u / repeat), v -= repeat * std::floor(v / repeat);
  if (box.ripple > 0) {
    const Vec2d push = box.ripple * waves(u, v, seconds + hit.box);
    u += push[0], v += push[1];
  }
  // Between the two axes of a slanted pixel's footprint.
  const double footprint = density * hit.distance * pixel_angle / (0.15 + 0.85 * hit.facing);
  return texture->sample(static_cast<float>(u * density), static_cast<float>(v * density),
                         static_cast<float>(footprint));
}

}  // namespace lktrack::render
