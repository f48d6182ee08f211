#pragma once

#include <vector>

#include "planar/patch.hpp"

namespace lktrack::planar {

/// What the key frame shows of the plane. The plane's coordinates are the key frame's ideal pixels, shifted
/// and scaled so that the visible part is about 2 wide around the origin.
struct Target {
  Quad corners;
  Homography key_from_plane;
  double spacing = 0;  ///< Of the finest level's samples. Each further level has twice the one before.
  std::vector<std::vector<Patch>> levels;
  bool has_content = false;  ///< It is not blank, as a dark screen or a sheet of paper is.
  bool is_outlined = false;  ///< Straight edges run along its sides, and can hold it without its content.
  int framed_sides = 0;      ///< With three or four it may be a screen, whose frame can overrule the content.

  /// Whether a pose shows the plane's front, with all four corners before the camera.
  bool is_possible(const Homography& ideal_from_plane) const;

  /// How far apart two poses put the corners, in the plane's coordinates.
  double separation(const Homography& a, const Homography& b) const;

  /// How much of that no shift, turn and zoom of the picture explain, as a share of the plane's size.
  double bend(const Homography& a, const Homography& b) const;
};

/// Throws UsageError if the corners enclose none of the picture.
Target make_target(const View& key, const Lens& lens, const Quad& pixels, const Options& options);

}  // namespace lktrack::planar
