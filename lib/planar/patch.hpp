#pragma once

#include <optional>

#include "planar/lens.hpp"
#include "planar/options.hpp"
#include "planar/view.hpp"

namespace lktrack::planar {

enum class Role : std::uint8_t {
  inner,    ///< On the plane.
  margin,   ///< Around it, and perhaps not on it. It steadies a fit but is no evidence.
  outline,  ///< A straight edge along a side. It is averaged along that side, which wipes out what lies
            ///< beside.
};

/// A small square of the key frame, with zero mean and unit norm, so that light and glare do not matter.
struct Patch {
  static constexpr int side = 12;
  using Samples = std::array<float, static_cast<std::size_t>(side) * side>;

  Grid grid;  ///< In the plane's coordinates.
  Role role = Role::inner;
  double strength = 0;     ///< From 0 to 1, by its contrast.
  double area = 1;         ///< The share of it that is not also another patch's.
  cv::Matx22d directions;  ///< A weight for shifts, with eigenvalues of 1 across edges and 0 along them.
  Samples look{};
  Samples step_x{}, step_y{};  ///< Their products with a window are the inverse compositional LK step.
};

/// Where a patch fits best near the place that a pose gives it.
struct Match {
  Point shift;             ///< In the patch's samples.
  double correlation = 0;  ///< Negative only for an edge of the outline whose sides have swapped brightness.
};

/// The plane as one frame shows it under one pose.
struct Warp {
  const View& view;
  const Lens& lens;
  Homography ideal_from_plane;

  /// A grid of the plane in the picture, if the patch on it is wholly visible and not too small to see.
  std::optional<Grid> project(const Grid& on_plane) const;
};

/// Nothing if the patch is hidden or too faint, or if it should be an edge of the outline and is none.
std::optional<Patch> cut_patch(const Warp& key, const Grid& grid, Role role, const Options& options);

/// Nothing if the patch is hidden. The correlation is 0 if it fits nowhere within 3.5 samples.
std::optional<Match> match_patch(const Patch& patch, const Warp& warp);

}  // namespace lktrack::planar
