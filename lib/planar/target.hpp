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
  bool is_framed = false;  ///< All four sides run along straight edges, as a screen's do.

  /// Whether a pose shows the plane's front, with all four corners before the camera.
  bool is_possible(const Homography& ideal_from_plane) const;
};

/// Throws UsageError if the corners enclose none of the picture.
Target make_target(const View& key, const Lens& lens, const Quad& pixels, const Options& options);

}  // namespace lktrack::planar
