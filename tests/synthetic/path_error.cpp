#include "synthetic/path_error.hpp"

#include "math/angles.hpp"

namespace lktrack::test {

// The orientations give the alignment's rotation, so a path that is turned against its cameras counts as
// wrong.
PathError path_error(const std::vector<SE3d>& estimate, const std::vector<SE3d>& truth) {
  const double count = static_cast<double>(truth.size());
  Quaterniond turn{0, 0, 0, 0};
  Vec3d estimate_mean, truth_mean;
  double path_length = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const Quaterniond offset = truth[i].rotation * conjugate(estimate[i].rotation);
    turn += dot(turn, offset) < 0 ? -offset : offset;
    estimate_mean += estimate[i].translation / count;
    truth_mean += truth[i].translation / count;
    if (i > 0) path_length += norm(truth[i].translation - truth[i - 1].translation);
  }
  turn = unit(turn);
  double ours = 0, mixed = 0, theirs = 0, angles = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const Vec3d a = rotate_unit(turn, estimate[i].translation - estimate_mean),
                b = truth[i].translation - truth_mean;
    ours += dot(a, a);
    mixed += dot(a, b);
    theirs += dot(b, b);
    angles += std::pow(angle_between(turn * estimate[i].rotation, truth[i].rotation), 2);
  }
  const double unexplained = std::fmax(theirs - (mixed > 0 ? mixed * mixed / ours : 0), 0);
  return {path_length > 0 ? 100 * std::sqrt(unexplained / count) / path_length : 0,
          to_degrees(std::sqrt(angles / count))};
}

}  // namespace lktrack::test
