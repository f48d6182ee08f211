#include "planar/target.hpp"

#include <opencv2/core.hpp>

#include "core/errors.hpp"

namespace lktrack::planar {
namespace {

struct Extent {
  Point low, high;
  double area = 0;
};

/// Of the part of the plane that is in the picture, in ideal pixels.
Extent visible_extent(const Quad& ideal, const Lens& lens, cv::Size size) {
  Extent picture{lens.to_ideal({0, 0}), lens.to_ideal({0, 0})}, bounds{ideal[0], ideal[0]};
  const auto include = [](Extent& extent, const Point& p) {
    for (int i = 0; i < 2; ++i) {
      extent.low[i] = std::min(extent.low[i], p[i]);
      extent.high[i] = std::max(extent.high[i], p[i]);
    }
  };
  for (int i = 0; i < 9; ++i)
    include(picture, lens.to_ideal(Point(i % 3 * size.width, i / 3 * size.height) / 2));
  for (const Point& corner : ideal) include(bounds, corner);
  const Point low{std::max(bounds.low[0], picture.low[0]), std::max(bounds.low[1], picture.low[1])};
  const Point high{std::min(bounds.high[0], picture.high[0]), std::min(bounds.high[1], picture.high[1])};
  Extent visible{high, low};
  if (low[0] >= high[0] || low[1] >= high[1]) return visible;
  constexpr int steps = 64;
  const Point step = (high - low) / steps;
  for (int row = 0; row < steps; ++row) {
    for (int column = 0; column < steps; ++column) {
      const Point p = low + step.mul(Point{column + 0.5, row + 0.5});
      if (distance_outside(ideal, p) > 0) continue;
      include(visible, p);
      visible.area += step[0] * step[1];
    }
  }
  return visible;
}

void add_squares(const Warp& key, const Quad& corners, const Point& reach, double spacing,
                 const Options& options, std::vector<Patch>& patches) {
  // Coarse levels have room for few patches, so theirs overlap.
  const double stride = std::clamp(2 / spacing / 12, 4.0, static_cast<double>(Patch::side));
  const double step = stride * spacing, margin = 2 * options.margin;
  const int columns = cvFloor((reach[0] + margin) / step), rows = cvFloor((reach[1] + margin) / step);
  for (int row = -rows; row <= rows; ++row) {
    for (int column = -columns; column <= columns; ++column) {
      const Grid grid{Point(column, row) * step, cv::Matx22d::eye() * spacing};
      const double outside = distance_outside(corners, grid.centre);
      if (outside > margin) continue;
      if (auto patch = cut_patch(key, grid, outside > 0 ? Role::margin : Role::inner, options)) {
        patch->area = std::pow(stride / Patch::side, 2);
        patches.push_back(*patch);
      }
    }
  }
}

/// The edges along one side, `offset` outside it. None unless they line most of it.
std::vector<Patch> cut_side(const Warp& key, const Quad& corners, int side, double offset, double spacing,
                            const Options& options) {
  constexpr double window = 20, used = 0.9;  // Samples along the side, and its share short of the corners.
  const Point along = corners[(side + 1) % 4] - corners[side], normal = outward(corners, side);
  const int count = std::clamp(cvRound(length(along) / (window * spacing)), 3, 10);
  const Point u = along * (used / count / window), v = normal * spacing;
  std::vector<Patch> edges;
  for (int i = 0; i < count; ++i) {
    const Point centre =
        corners[side] + along * ((1 - used) / 2 + used * (i + 0.5) / count) + normal * offset;
    if (auto edge = cut_patch(key, {centre, {u[0], v[0], u[1], v[1]}}, Role::outline, options))
      edges.push_back(*edge);
  }
  if (static_cast<double>(edges.size()) < 0.6 * count) edges.clear();
  return edges;
}

/// A dark screen does not stand out from its frame, so each side takes the nearest edge outside it.
void add_outline(const Warp& key, Target& target, const Options& options) {
  std::array<double, 4> offsets{};
  for (int side = 0; side < 4; ++side) {
    while (cut_side(key, target.corners, side, offsets[side], target.spacing, options).empty()) {
      offsets[side] += target.spacing * Patch::side / 2;
      if (offsets[side] > 2 * options.margin) return;
    }
  }
  target.is_framed = true;
  for (int level = 0; std::vector<Patch> & patches : target.levels) {
    const double spacing = std::ldexp(target.spacing, level++);
    for (int side = 0; side < 4; ++side)
      for (const Patch& edge : cut_side(key, target.corners, side, offsets[side], spacing, options))
        patches.push_back(edge);
  }
}

/// A blank part of a wall can only be held by what surrounds it.
void adopt_margin(Target& target) {
  double inner = 0;
  for (const Patch& patch : target.levels[0])
    if (patch.role == Role::inner) inner += patch.strength * patch.area;
  if (target.is_framed || inner >= 4) return;
  for (std::vector<Patch>& patches : target.levels)
    for (Patch& patch : patches) patch.role = Role::inner;
}

}  // namespace

bool Target::is_possible(const Homography& ideal_from_plane) const {
  const auto is_ahead = [&](const Point& corner) { return depth(ideal_from_plane, corner) > 0; };
  return cv::determinant(ideal_from_plane) > 0 && std::ranges::all_of(corners, is_ahead);
}

Target make_target(const View& key, const Lens& lens, const Quad& pixels, const Options& options) {
  Quad ideal = pixels;
  for (Point& corner : ideal) corner = lens.to_ideal(corner);
  const Extent visible = visible_extent(ideal, lens, key.size());
  if (visible.area < 16) throw UsageError("the corners enclose no part of the picture");
  const double half = std::sqrt(visible.area) / 2;

  Target target;
  target.key_from_plane = scaling(half, (visible.low + visible.high) / 2);
  target.corners = transfer(target.key_from_plane.inv(), ideal);
  target.spacing = std::max(1 / half, 2 / options.samples_across);
  const Warp warp{key, lens, target.key_from_plane};
  for (int level = 0;; ++level) {
    const double spacing = std::ldexp(target.spacing, level);
    if (level >= 2 && 2 / spacing < 1.4 * Patch::side) break;
    add_squares(warp, target.corners, (visible.high - visible.low) / (2 * half), spacing, options,
                target.levels.emplace_back());
  }
  add_outline(warp, target, options);
  adopt_margin(target);
  return target;
}

}  // namespace lktrack::planar
