#pragma once

#include <vector>

#include "planar/patch.hpp"

namespace lktrack::planar {

/// Each side is cut into this many pieces, and each piece of a straight edge is a patch.
inline constexpr int pieces_of_side = 10;

/// The straight edges along the four sides. Each is on its side, or has only even gray between it and the
/// side. A screen has two, the borders of its frame.
struct Outline {
  std::vector<Patch> edges;  ///< Empty unless three sides have one.
  int framed_sides = 0;      ///< Those that are themselves edges, and border on even gray.
};

Outline find_outline(const Warp& key, const Quad& corners, double spacing, const Options& options);

/// The nearest step in brightness, whichever its sign. It is a good match if one of its two banks is as
/// bright as in the key frame or as it was `lately`: a frame keeps its gray while what adjoins it changes.
/// Nothing if the piece is hidden.
std::optional<Match> match_edge(const Patch& edge, const Banks& lately, const Warp& warp);

/// Moves each side to the line that its edges fit best, up to 16 samples away. `lately` has an entry for each
/// patch. A whole side is much harder to mistake than its pieces are.
Homography snap_to_outline(std::span<const Patch> patches, std::span<const Banks> lately, const Quad& corners,
                           const Warp& warp);

}  // namespace lktrack::planar
