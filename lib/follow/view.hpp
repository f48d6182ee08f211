#pragma once

#include <array>
#include <vector>

#include "follow/patch.hpp"

namespace lktrack::follow {

/// The cost of a view that could not be compared, or was given up early.
inline constexpr float no_match = 9;

/// A view, placed in a frame. Its costs are about 1 − the normalised correlation.
struct Match {
  Pose pose;
  float cost = no_match;          ///< Over all scales, the finer counting more.
  float middle_cost = no_match;   ///< Of the few pixels around the point. It is high if they are covered.
  float context_cost = no_match;  ///< Of the widest patch, which tells a point from others like it.
  float texture = 0;              ///< From 0 for patches of noise alone, which match anywhere, to 1.
  float variance = 0;             ///< Of the position, in px², the view's own included.
};

/// The place most like a view among the others in its own frame.
struct Twin {
  float cost = 0;
  float distance = 0;
};

/// How near to the answer a match starts: at it, within about 4 px, or within about 10 px.
enum class Start : std::uint8_t { given, near, far };

/// How a point looked in one frame, at several scales.
class View {
 public:
  /// `variance` is that of the point's position in this frame.
  View(const Pyramid& image, const Pose& pose, float variance);

  /// Aligns from coarse to fine. Each scale is the prior of the next, so a point with no texture of its own
  /// is placed by what surrounds it.
  Match match(const Pyramid& image, const Pose& from, Start start) const;

  /// Matches at the `count` most likely places within about `radius` px, and sorts them by cost.
  std::vector<Match> find(const Pyramid& image, const Pose& around, float radius, int count) const;

  /// Looks within `radius` px in the view's own frame, where it lies at `at`.
  Twin find_twin(const Pyramid& image, const Vec2& at, float radius) const;

 private:
  static constexpr int scale_count = 4;  ///< Samples are 1, 2, 4 and 8 px apart. A match uses three scales.

  std::array<Patch, scale_count> patches_;
  Mat2 shape_, inverse_shape_;
  float variance_;
};

}  // namespace lktrack::follow
