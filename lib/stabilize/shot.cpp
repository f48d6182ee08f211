#include "stabilize/shot.hpp"

#include <algorithm>

#include "camera/projection.hpp"

namespace lktrack::stabilize {

Vec3d Shot::steady_ray(const Vec2d& pixel, double share) const {
  const Vec2d centre{(lens.width - 1) / 2.0, (lens.height - 1) / 2.0};
  Vec3d ray;
  unproject(lens, centre + share * (pixel - centre), ray);
  return ray;
}

Vec2d SourceView::pixel_of(const Vec3d& steady_ray) const {
  const Vec3d ray = source_from_steady_ * steady_ray;
  Vec2d pixel = project(shot_.lens, ray);
  if (shot_.readout == 0) return pixel;
  // The line that sees the ray decides the time, and the time the line. Each round gains a digit or more.
  const Vec3d drift = cross(sweep_.block<3, 1>(0, 0), ray) + ray[2] * sweep_.block<3, 1>(3, 0);
  for (int round = 0; round < 3; ++round)
    pixel = project(shot_.lens, ray - std::clamp(shot_.delay_of(pixel), -1.0, 1.0) * drift);
  return pixel;
}

std::vector<Vec2d> border_pixels(const Camera& lens, int count) {
  const double right = lens.width - 1, bottom = lens.height - 1;
  const std::array<Vec2d, 4> corners = {{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}}};
  std::vector<Vec2d> pixels;
  for (int side = 0; side < 4; ++side) {
    for (int i = 0; i < count; ++i)
      pixels.push_back(corners[side] + (corners[(side + 1) % 4] - corners[side]) * (i / (count - 1.0)));
  }
  return pixels;
}

}  // namespace lktrack::stabilize
