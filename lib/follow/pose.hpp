#pragma once

#include <cmath>
#include <opencv2/core.hpp>

namespace lktrack::follow {

using Vec2 = cv::Vec2f;
using Mat2 = cv::Matx22f;

/// The affine map from the surroundings of a point in its key frame to another frame: x = at + shape · u.
struct Pose {
  Vec2 at;
  Mat2 shape = Mat2::eye();
};

inline float square(float value) {
  return value * value;
}

inline float square(const Vec2& v) {
  return v.dot(v);
}

inline float length(const Vec2& v) {
  return std::sqrt(square(v));
}

/// The mean factor by which a map stretches lengths.
inline float scale_of(const Mat2& m) {
  return std::sqrt(std::abs(m(0, 0) * m(1, 1) - m(0, 1) * m(1, 0)));
}

/// Whether a surface could still be recognised under this map: not mirrored, edge-on, tiny or huge.
inline bool is_plausible(const Mat2& m) {
  const float area = m(0, 0) * m(1, 1) - m(0, 1) * m(1, 0);
  return area > 0.01F && area < 100 && m.dot(m) < 8 * area;  // |m|² / det = s₁/s₂ + s₂/s₁
}

}  // namespace lktrack::follow
