#include <random>

#include "geometry/two_view.hpp"
#include "math/statistics.hpp"

namespace lktrack::geometry {
namespace {

constexpr int rotation_trials = 24;
constexpr int rotation_refinements = 5;
constexpr std::size_t pairs_to_score = 64;

/// The orthonormal frame, by rows, that two unit rays span.
Mat3d frame_of(const Vec3d& first, const Vec3d& second) {
  const Vec3d x = normalized(first + second), z = normalized(cross(first, second)), y = cross(z, x);
  return {x[0], x[1], x[2], y[0], y[1], y[2], z[0], z[1], z[2]};
}

std::vector<double> misses(const std::vector<RayPair>& pairs, const Quaterniond& b_from_a) {
  std::vector<double> chords;
  chords.reserve(pairs.size());
  for (const RayPair& pair : pairs) chords.push_back(norm(rotate_unit(b_from_a, pair.a) - pair.b));
  return chords;
}

Quaterniond least_median_rotation(const std::vector<RayPair>& pairs) {
  const std::vector<RayPair> sample = evenly_sampled(pairs, pairs_to_score);
  std::minstd_rand random;
  Quaterniond best;
  double best_miss = median(misses(sample, best));
  for (int trial = 0; trial < rotation_trials; ++trial) {
    const RayPair& one = pairs[random() % pairs.size()];
    const RayPair& two = pairs[random() % pairs.size()];
    if (std::min(norm(cross(one.a, two.a)), norm(cross(one.b, two.b))) < 1e-4) continue;
    const Quaterniond candidate = from_matrix(transpose(frame_of(one.b, two.b)) * frame_of(one.a, two.a));
    if (const double miss = median(misses(sample, candidate)); miss < best_miss) {
      best = candidate;
      best_miss = miss;
    }
  }
  return best;
}

/// One Gauss-Newton step under a Cauchy loss as wide as the median miss.
Quaterniond refined_rotation(const std::vector<RayPair>& pairs, const Quaterniond& b_from_a) {
  const std::vector<double> chords = misses(pairs, b_from_a);
  const double scale = median(chords) + 1e-9;
  Mat3d hessian;
  Vec3d pull, step;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Vec3d turned = rotate_unit(b_from_a, pairs[i].a);
    const double weight = 1 / (1 + chords[i] * chords[i] / (scale * scale));
    hessian += weight * (Mat3d::identity() - turned * transpose(turned));
    pull += weight * cross(turned, pairs[i].b);
  }
  return solve_positive_definite(hessian, pull, step) ? unit(from_rotation_vector(step) * b_from_a)
                                                      : b_from_a;
}

}  // namespace

RotationFit fit_rotation(const std::vector<RayPair>& pairs) {
  std::vector<RayPair> unit_pairs;
  unit_pairs.reserve(pairs.size());
  for (const RayPair& pair : pairs) unit_pairs.push_back({normalized(pair.a), normalized(pair.b)});
  Quaterniond b_from_a = least_median_rotation(unit_pairs);
  for (int i = 0; i < rotation_refinements; ++i) b_from_a = refined_rotation(unit_pairs, b_from_a);
  return {b_from_a, misses(unit_pairs, b_from_a)};
}

}  // namespace lktrack::geometry
