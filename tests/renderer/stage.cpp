#include "renderer/stage.hpp"

#include <algorithm>
#include <limits>

namespace lktrack::render {

Vec3d Stage::shift(int box, double seconds) const {
  return box >= 0 && world_.boxes[box].shift ? world_.boxes[box].shift(seconds) : Vec3d{};
}

void Stage::find_targets(const Vec3d& eye, const Vec3d& axis, double angle, double seconds,
                         std::vector<Target>& targets) const {
  targets.clear();
  for (int i = 0; i < static_cast<int>(world_.boxes.size()); ++i) {
    const Box& box = world_.boxes[i];
    const Vec3d from = eye - shift(i, seconds), centre = (box.low + box.high) / 2.0 - from;
    const double reach = norm(box.high - box.low) / 2 + angle * norm(centre);
    const Vec3d nearest = std::max(0.0, dot(centre, axis)) * axis;
    if (squared_norm(centre - nearest) <= reach * reach) targets.push_back({i, from});
  }
}

Hit Stage::cast(const Vec3d& eye, const Vec3d& ray, const std::vector<Target>& targets) const {
  Hit hit{std::numeric_limits<double>::infinity(), -1, 0, eye};
  Vec3d reciprocal;
  for (int axis = 0; axis < 3; ++axis) {
    reciprocal[axis] = 1 / (ray[axis] == 0 ? 1e-30 : ray[axis]);
    const bool high = reciprocal[axis] > 0;
    const double distance =
        ((high ? world_.room.high : world_.room.low)[axis] - eye[axis]) * reciprocal[axis];
    if (distance < hit.distance) hit.distance = distance, hit.face = 2 * axis + high;
  }
  for (const Target& target : targets) {
    const Box& box = world_.boxes[target.box];
    double enter = 0, leave = hit.distance;
    int face = -1;
    for (int axis = 0; axis < 3; ++axis) {
      const double low = (box.low[axis] - target.eye[axis]) * reciprocal[axis];
      const double high = (box.high[axis] - target.eye[axis]) * reciprocal[axis];
      if (std::min(low, high) > enter) enter = std::min(low, high), face = 2 * axis + (high < low);
      leave = std::min(leave, std::max(low, high));
    }
    if (face >= 0 && enter < leave) hit = {enter, target.box, face, target.eye};
  }
  hit.point += hit.distance * ray;
  return hit;
}

Colour Stage::shade(const Hit& hit, const Vec3d& ray, double pixel_angle) {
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
  // Between the two axes of a slanted pixel's footprint.
  const double footprint = density * hit.distance * pixel_angle / (0.15 + 0.85 * std::abs(ray[axis]));
  return texture->sample(static_cast<float>(u * density), static_cast<float>(v * density),
                         static_cast<float>(footprint));
}

}  // namespace lktrack::render
