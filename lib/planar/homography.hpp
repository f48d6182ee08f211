#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <opencv2/core.hpp>

namespace lktrack::planar {

using Point = cv::Vec2d;
using Quad = std::array<Point, 4>;

/// Its sign matters: the third coordinate is positive in front of the camera.
using Homography = cv::Matx33d;

inline double depth(const Homography& h, const Point& p) {
  return h(2, 0) * p[0] + h(2, 1) * p[1] + h(2, 2);
}

inline Point transfer(const Homography& h, const Point& p) {
  return Point{h(0, 0) * p[0] + h(0, 1) * p[1] + h(0, 2), h(1, 0) * p[0] + h(1, 1) * p[1] + h(1, 2)} /
         depth(h, p);
}

inline Quad transfer(const Homography& h, Quad quad) {
  for (Point& corner : quad) corner = transfer(h, corner);
  return quad;
}

/// d transfer(h, p) / dp.
inline cv::Matx22d jacobian(const Homography& h, const Point& p) {
  const Point q = transfer(h, p);
  return cv::Matx22d(h(0, 0) - q[0] * h(2, 0), h(0, 1) - q[0] * h(2, 1), h(1, 0) - q[1] * h(2, 0),
                     h(1, 1) - q[1] * h(2, 1)) *
         (1 / depth(h, p));
}

/// p ↦ scale·p + shift.
inline Homography scaling(double scale, const Point& shift = {}) {
  return {scale, 0, shift[0], 0, scale, shift[1], 0, 0, 1};
}

/// 0 up to `low`, 1 from `high`, and linear between: a threshold without a cliff.
inline double ramp(double value, double low, double high) {
  return std::clamp((value - low) / (high - low), 0.0, 1.0);
}

inline double length(const Point& p) {
  return std::sqrt(p.dot(p));
}

inline double perp_dot(const Point& a, const Point& b) {
  return a[0] * b[1] - a[1] * b[0];
}

inline double signed_area(const Quad& quad) {
  return perp_dot(quad[2] - quad[0], quad[3] - quad[1]) / 2;
}

inline bool is_convex(const Quad& quad) {
  const double area = signed_area(quad);
  for (int i = 0; i < 4; ++i)
    if (!(area * perp_dot(quad[(i + 1) % 4] - quad[i], quad[(i + 2) % 4] - quad[i]) > 0)) return false;
  return true;
}

/// The outward unit normal of the side from corner `i` to the next.
inline Point outward(const Quad& quad, int i) {
  const Point side = quad[(i + 1) % 4] - quad[i];
  return Point{side[1], -side[0]} / std::copysign(length(side), signed_area(quad));
}

/// How far a point lies beyond the farthest side of a convex quadrilateral. Negative inside.
inline double distance_outside(const Quad& quad, const Point& p) {
  double distance = std::numeric_limits<double>::lowest();
  for (int i = 0; i < 4; ++i) distance = std::max(distance, outward(quad, i).dot(p - quad[i]));
  return distance;
}

/// Takes the projective basis to a convex quadrilateral's corners, with the last at a depth of 1.
inline Homography from_basis(const Quad& q) {
  const Homography three(q[0][0], q[1][0], q[2][0], q[0][1], q[1][1], q[2][1], 1, 1, 1);
  return three * Homography::diag(three.solve(cv::Vec3d(q[3][0], q[3][1], 1), cv::DECOMP_LU));
}

inline double rms_distance(const Quad& a, const Quad& b) {
  double sum = 0;
  for (int i = 0; i < 4; ++i) sum += (a[i] - b[i]).dot(a[i] - b[i]);
  return std::sqrt(sum / 4);
}

}  // namespace lktrack::planar
