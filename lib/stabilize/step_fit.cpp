#include "stabilize/step_fit.hpp"

#include <numeric>

#include "math/statistics.hpp"

namespace lktrack::stabilize {
namespace {

constexpr std::size_t least_pairs = 4;

/// How the point (x, y) moves with each part of a Move.
Matrix<double, 2, 6> flow_basis(const Vec2d& point) {
  const double x = point[0], y = point[1];
  return {-x * y, 1 + x * x, -y, 1, 0, -x, -1 - y * y, x * y, x, 0, 1, -y};
}

Move median_shift(const std::vector<RayPair>& pairs) {
  Move move;
  for (int axis = 0; axis < 2; ++axis) {
    std::vector<double> flows(pairs.size());
    for (std::size_t i = 0; i < pairs.size(); ++i)
      flows[i] = pairs[i].previous[axis] - pairs[i].current[axis];
    move[3 + axis] = median(std::move(flows));
  }
  return move;
}

}  // namespace

std::optional<Move> fit_move(const std::vector<RayPair>& pairs, double pixel) {
  if (pairs.size() < least_pairs) return {};
  // Neighbouring tracks err together, by parallax, so all of them count as about this many measurements.
  constexpr double independent = 20;
  Move move = median_shift(pairs);
  const double expected = norm(move) + pixel;
  std::vector<Vec2d> points(pairs.size());
  std::vector<double> misses(pairs.size());
  for (int round = 0; round < 10; ++round) {
    const Mat3d homography = homography_of(move);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      points[i] = point_of(homography * pairs[i].current);
      misses[i] = norm(point_of(pairs[i].previous) - points[i]);
    }
    const double noise = std::max(median(misses), 0.02 * pixel);
    Matrix<double, 6, 6> normal;
    Move pull;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const double weight = 1 / (1 + std::pow(misses[i] / (2 * noise), 2));  // Cauchy's.
      const Matrix<double, 2, 6> basis = flow_basis(points[i]);
      const Matrix<double, 6, 2> weighted = weight * transpose(basis);
      normal += weighted * basis;
      pull += weighted * (point_of(pairs[i].previous) - points[i]);
    }
    // A turn and a shift differ only towards the corners. Unless the tracks show the shift, it is a turn.
    const double prior = std::pow(noise / expected, 2) * std::max(1.0, pairs.size() / independent);
    for (int axis = 0; axis < 6; ++axis) {
      const double weight = axis == 3 || axis == 4 ? 4 * prior : 1e-3 * prior;
      normal(axis, axis) += weight;
      pull[axis] -= weight * move[axis];
    }
    Move change;
    if (!solve_positive_definite(normal, pull, change)) return {};
    move += change;
  }
  constexpr double largest = 1;  // No tracker follows a step of a radian, so such a fit has failed.
  return norm(move) < largest ? std::optional(move) : std::nullopt;
}

double typical_inverse_depth(const std::vector<RayPair>& pairs, const SE3d& previous_from_current) {
  const Vec3d& t = previous_from_current.translation;
  std::vector<double> values;
  for (const RayPair& pair : pairs) {
    // previous ∥ R·current + ρ·t, solved for ρ by least squares.
    const Vec3d turned = rotate_unit(previous_from_current.rotation, pair.current);
    const Vec2d seen = point_of(pair.previous);
    const Vec2d along = Vec2d{t[0], t[1]} - t[2] * seen;
    const Vec2d parallax = turned[2] * seen - Vec2d{turned[0], turned[1]};
    if (squared_norm(along) > 0) values.push_back(dot(parallax, along) / squared_norm(along));
  }
  if (values.size() < least_pairs) return 0;
  // The mean of the middle half, which unlike the median does not leap between two layers of the scene.
  std::ranges::sort(values);
  const std::ptrdiff_t quarter = std::ssize(values) / 4;
  return std::accumulate(values.begin() + quarter, values.end() - quarter, 0.0) /
         static_cast<double>(std::ssize(values) - 2 * quarter);
}

}  // namespace lktrack::stabilize
