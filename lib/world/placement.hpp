#pragma once

// Moving a solution into the world that the user chose.

#include <optional>
#include <vector>

#include "core/solution.hpp"
#include "math/sim3.hpp"

namespace lktrack::world {

/// The distance between the points behind two tracks.
struct ScaleReference {
  std::int64_t first_track = 0;
  std::int64_t second_track = 0;
  double metres = 0;
};

/// Where the scene stands, for the trajectory and every export. The numbers are the ids of tracks.
struct Options {
  std::optional<std::vector<std::int64_t>> ground;  ///< An empty list asks for the floor to be found.
  std::optional<std::int64_t> origin;
  std::optional<UpAxis> up;
  std::optional<ScaleReference> scale;

  /// Then Solution::residuals helps, since it places tracks that have no landmark.
  bool names_tracks() const { return (ground && !ground->empty()) || origin || scale; }
};

/// Moves its cameras and points.
void move_segment(Solution& solution, int segment, const Sim3d& motion);

/// Scales the segment that holds both points, and returns it. Throws UsageError if there is none.
int apply_scale(Solution& solution, const ScaleReference& reference);

/// Applies `ground`, `origin` and `up`. Tracks act on their own segment, and the rest on all. `exported` is
/// the segment that the warnings are about. Throws UsageError, having changed nothing, if a track is of no
/// use.
void place(Solution& solution, const Options& options, int exported, std::vector<std::string>& warnings);

}  // namespace lktrack::world
