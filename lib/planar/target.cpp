#include "planar/target.hpp"

#include "core/errors.hpp"
#include "planar/outline.hpp"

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
  for (const double y : {0.0, 0.5, 1.0})
    for (const double x : {0.0, 0.5, 1.0}) include(picture, lens.to_ideal({x * size.width, y * size.height}));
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
      Patch patch{.grid = grid,
                  .role = outside > 0 ? Role::margin : Role::inner,
                  .area = std::pow(stride / Patch::side, 2),
                  .cell = {column, row}};
      if (cut_patch(patch, key, options)) patches.push_back(patch);
    }
  }
}

void add_outline(const Warp& key, Target& target, const Options& options) {
  for (int level = 0; level < std::min<int>(std::ssize(target.levels), 3); ++level) {
    const Outline outline = find_outline(key, target.corners, std::ldexp(target.spacing, level), options);
    if (outline.edges.empty()) return;
    target.is_outlined = true;
    if (level == 0) target.framed_sides = outline.framed_sides;
    target.levels[level].insert(target.levels[level].end(), outline.edges.begin(), outline.edges.end());
  }
}

bool are_neighbours(const Patch& a, const Patch& b) {
  if ((a.role == Role::outline) != (b.role == Role::outline)) return false;
  if (a.role == Role::outline)
    return a.cell[0] / pieces_of_side == b.cell[0] / pieces_of_side && a.cell[1] == b.cell[1];
  return std::abs(a.cell[0] - b.cell[0]) <= 1 && std::abs(a.cell[1] - b.cell[1]) <= 1;
}

void link_neighbours(std::vector<Patch>& patches) {
  for (Patch& patch : patches)
    for (int i = 0; i < std::ssize(patches); ++i)
      if (&patches[i] != &patch && are_neighbours(patch, patches[i])) patch.neighbours.push_back(i);
}

/// Without an outline the surface probably goes on, and a mark at a corner belongs to it. A blank part of
/// a wall can only be held by all that surrounds it.
void adopt_margin(Target& target, const Options& options) {
  if (target.is_outlined) return;
  for (std::vector<Patch>& patches : target.levels)
    for (Patch& patch : patches)
      if (!target.has_content || distance_outside(target.corners, patch.grid.centre) < 2 * options.margin / 3)
        patch.role = Role::inner;
}

}  // namespace

bool Target::is_possible(const Homography& ideal_from_plane) const {
  const auto is_ahead = [&](const Point& corner) { return depth(ideal_from_plane, corner) > 0; };
  return cv::determinant(ideal_from_plane) > 0 && std::ranges::all_of(corners, is_ahead);
}

double Target::separation(const Homography& a, const Homography& b) const {
  return rms_distance(transfer(a.inv() * b, corners), corners);
}

// With complex numbers, the best similarity of centred points is z ↦ z · Σ to·conj(from) / Σ |from|².
double Target::bend(const Homography& a, const Homography& b) const {
  Quad from = transfer(a, corners), to = transfer(b, corners);
  for (Quad* quad : {&from, &to}) {
    const Point centre = ((*quad)[0] + (*quad)[1] + (*quad)[2] + (*quad)[3]) / 4;
    for (Point& corner : *quad) corner -= centre;
  }
  Point product;
  double from_squares = 0, to_squares = 0;
  for (int i = 0; i < 4; ++i) {
    product += Point{from[i].dot(to[i]), perp_dot(from[i], to[i])};
    from_squares += from[i].dot(from[i]);
    to_squares += to[i].dot(to[i]);
  }
  return std::sqrt(std::max(1 - product.dot(product) / (from_squares * to_squares), 0.0));
}

Target make_target(const View& key, const Lens& lens, const Quad& pixels, const Options& options) {
  if (std::min(key.size().width, key.size().height) < Patch::side)
    throw InputError("the frames are too small to show a plane; each side must have at least 12 pixels");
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
  double content = 0;
  for (const Patch& patch : target.levels[0])
    if (patch.role == Role::inner) content += cv::trace(patch.directions) * patch.strength * patch.area;
  target.has_content = content >= options.min_evidence;
  add_outline(warp, target, options);
  adopt_margin(target, options);
  for (std::vector<Patch>& patches : target.levels) link_neighbours(patches);
  return target;
}

}  // namespace lktrack::planar
