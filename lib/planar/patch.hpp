#pragma once

#include <optional>

#include "planar/lens.hpp"
#include "planar/options.hpp"
#include "planar/view.hpp"

namespace lktrack::planar {

enum class Role : std::uint8_t {
  inner,    ///< On the plane.
  margin,   ///< Around it, and perhaps not on it. It steadies a fit but is no evidence.
  outline,  ///< A piece of a straight edge along a side.
};

/// The gray just inside and just outside an edge.
using Banks = cv::Vec2f;

/// A small square of the key frame, with zero mean and unit norm, so that light and glare do not matter.
/// A piece of the outline has banks in place of a look.
struct Patch {
  static constexpr int side = 12;
  using Samples = std::array<float, static_cast<std::size_t>(side) * side>;

  Grid grid;  ///< In the plane's coordinates.
  Role role = Role::inner;
  double strength = 0;       ///< From 0 to 1, by its contrast.
  double area = 1;           ///< The share of it that is not also another patch's.
  cv::Matx22d directions{};  ///< A weight for shifts, with eigenvalues of 1 across edges and 0 along them.
  cv::Vec2i
      cell{};  ///< Its column and row. On the outline, its piece and which of the side's edges it is on.
  std::vector<int> neighbours{};  ///< Among its level's patches. On the outline, the rest of its edge.
  Banks banks{};
  std::array<bool, 2> is_steady{};  ///< Whether each bank can be expected to keep its gray.
  Samples look{};
  Samples step_x{}, step_y{};  ///< Their products with a window are the inverse compositional LK step.
};

/// Where a patch fits best near the place that a pose gives it.
struct Match {
  Point shift;         ///< In the patch's samples.
  double quality = 0;  ///< From 0, for a fit that other things reach too, to 1.
  Banks banks{};
};

/// The plane as one frame shows it under one pose.
struct Warp {
  const View& view;
  const Lens& lens;
  Homography ideal_from_plane;

  /// A grid of the plane in the picture, if the patch on it is wholly visible and not too small to see.
  std::optional<Grid> project(const Grid& on_plane) const;
};

/// Fills in a square from its grid, as it would look if it moved by `smear` along the plane while exposed.
/// False if it is hidden or too faint.
bool cut_patch(Patch& patch, const Warp& key, const Options& options, const Point& smear = {});

/// Nothing if the square is hidden. The quality is 0 if it fits nowhere within 3.5 samples.
std::optional<Match> match_patch(const Patch& patch, const Warp& warp, const Options& options);

}  // namespace lktrack::planar
