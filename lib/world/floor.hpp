#pragma once

// Which way is up in a solved segment, and where its floor is.

#include <optional>
#include <vector>

#include "core/solution.hpp"

namespace lktrack::world {

/// The points x with up·x = height.
struct Floor {
  Vec3d up;
  double height = 0;

  double elevation(const Vec3d& point) const { return dot(up, point) - height; }
};

struct SegmentGeometry {
  SegmentGeometry(const Solution& solution, int segment);

  std::vector<SE3d> poses;    ///< world_from_camera, of its solved frames.
  std::vector<Vec3d> points;  ///< An even sample.
  double typical_depth = 1;   ///< The median distance from the points to the path; 1 without points.
};

/// A plane of many points that is roughly level, is below the first camera, and has little under it.
std::optional<Floor> find_floor(const SegmentGeometry& geometry);

/// Fits the floor to the points that lie most exactly in one plane, since those on the feet of walls and
/// furniture tilt it.
Floor sharpen_floor(const SegmentGeometry& geometry, Floor floor);

/// Turns the segment so that z is up and the first camera looks along y. A floor lies at z = 0, with the
/// origin under that camera. Without one the origin is that camera, and up is judged from how it was held.
SE3d upright_from_world(const SegmentGeometry& geometry, const std::optional<Floor>& floor);

/// Roughly up, for any camera that looks between level and straight down.
Vec3d likely_up(const SegmentGeometry& geometry);
/// Whether the cameras would have been held upside down, if this were up.
bool is_upside_down(const SegmentGeometry& geometry, const Vec3d& up);

/// The turn from a world with this axis up to one with z up.
Quaterniond z_up_from(UpAxis up);

}  // namespace lktrack::world
