#pragma once

// What the user chooses for `follow` and `plane`, and what comes of it.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "math/matrix.hpp"

namespace lktrack {
inline namespace core {

/// Where the user says that a point is.
struct QueryKey {
  std::optional<std::int64_t> frame;  ///< By default the job's own.
  Vec2d pixel;
  std::int64_t line = 0;  ///< In the file, for messages.
};

struct Query {
  std::int64_t track_id = 0;
  std::string name;
  std::vector<QueryKey> keys;
};

/// A plane's corners, in order round it.
using Quad = std::array<Vec2d, 4>;

/// 1 if the corners go clockwise in the picture round a convex shape, −1 if anticlockwise, and otherwise 0.
inline int winding_of(const Quad& quad) {
  int turns = 0;
  for (int i = 0; i < 4; ++i) {
    const Vec2d a = quad[(i + 1) % 4] - quad[i], b = quad[(i + 2) % 4] - quad[(i + 1) % 4];
    const double turn = a[0] * b[1] - a[1] * b[0];
    turns += static_cast<int>(turn > 0) - static_cast<int>(turn < 0);
  }
  return turns / 4;
}

/// Two pixels whose real distance is known.
struct Ruler {
  Vec2d from, to;
  double length = 1;
  std::string unit;  ///< Only a label.
};

struct FollowedPoint {
  Vec2d pixel;  ///< Not a number for the corner of a lost plane.
  double confidence = 0;
  bool visible = false;
};

/// The chosen points in one frame, or a plane's four corners, which are visible if it is solved.
struct FollowedFrame {
  std::int64_t index = 0;
  double time = 0;
  std::vector<FollowedPoint> points;
  /// Takes the background's pixels to those of one frame, the same for the whole clip.
  Mat3d still_from_frame = Mat3d::identity();

  Quad quad() const { return {points[0].pixel, points[1].pixel, points[2].pixel, points[3].pixel}; }
};

inline Mat3d invert_homography(const Mat3d& matrix) {
  const auto column = [&](int i) { return matrix.block<3, 1>(0, i % 3); };
  Mat3d adjugate;
  for (int i = 0; i < 3; ++i) adjugate.set_block(i, 0, transpose(cross(column(i + 1), column(i + 2))));
  return adjugate / dot(column(0), cross(column(1), column(2)));
}

/// A point in the ruler's unit, with Y up. What cannot be known is not a number.
struct Measurement {
  Vec2d position;
  Vec2d velocity;
};

}  // namespace core
}  // namespace lktrack
