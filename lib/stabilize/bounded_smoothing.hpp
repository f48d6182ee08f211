#pragma once

// The quadratic program behind a steady path. Its unknowns are six numbers for each frame, xᵢ, in pixels:
//
//   minimise  Σ |xᵢ|² + Σ |term|²   subject to   normal·xᵢ ≤ limit for every bound.

#include <array>
#include <vector>

#include "math/matrix.hpp"

namespace lktrack::stabilize {

/// offset + Σ factors[k]·x[first + k]. A factor beyond the last frame must be 0.
struct SmoothingTerm {
  int first = 0;
  std::array<double, 3> factors{};
  Vec6d offset;
};

struct Bound {
  int frame = 0;
  Vec6d normal;
  double limit = 0;
};

/// By a primal-dual interior-point method, whose steps take time in proportion to the frames.
std::vector<Vec6d> smooth_within_bounds(int frames, const std::vector<SmoothingTerm>& terms,
                                        const std::vector<Bound>& bounds);

}  // namespace lktrack::stabilize
