#pragma once

#include <optional>
#include <vector>

#include "core/tracks.hpp"
#include "planar/lens.hpp"

namespace lktrack::planar {

/// One track's move from a frame to the next, in ideal pixels.
struct Move {
  std::int64_t track_id = 0;
  Point from, to;
};

/// Of the tracks that both frames have, in the order of their ids. `scale` takes their positions to pixels.
std::vector<Move> moves_between(const FrameTracks& before, const FrameTracks& after, double scale,
                                const Lens& lens);

/// The motion of the tracks on the plane, without the sorted ids of `strays`.
std::optional<Homography> motion_on(const Quad& plane, const std::vector<Move>& moves,
                                    const std::vector<std::int64_t>& strays, double tolerance);

/// The motion of the nearest tracks around it, which carries a plane that is blank or hidden.
std::optional<Homography> motion_around(const Quad& plane, const std::vector<Move>& moves, double tolerance);

/// The sorted ids of the tracks that did not move with the plane: those on cover, or on a screen's content.
std::vector<std::int64_t> find_strays(const std::vector<Move>& moves, const Homography& motion,
                                      double tolerance);

}  // namespace lktrack::planar
