#include "world/path_fit.hpp"

#include <algorithm>
#include <random>

#include "math/statistics.hpp"
#include "world/procrustes.hpp"

namespace lktrack::world {
namespace {

constexpr Vec3d vertical{0, 0, 1};

/// A turn about the centre, a shift, and the logarithm of the scale.
using Step = Vector<double, 7>;
using Information = Matrix<double, 7, 7>;

Sim3d similarity_of(const Procrustes& sums) {
  const Mat3d rotation = sums.best();
  const double scale = sums.scale(rotation);
  return {from_matrix(rotation), sums.to_mean() - scale * (rotation * sums.from_mean()), scale};
}

std::optional<Sim3d> least_median_similarity(const std::vector<FixPair>& pairs) {
  constexpr int trials = 60, drawn = 5;
  const std::vector<FixPair> sample = evenly_sampled(pairs, 300);
  std::mt19937 random(1);
  std::optional<Sim3d> best;
  double least = INFINITY;
  for (int trial = 0; trial < trials; ++trial) {
    Procrustes sums;
    // The first trial takes all, for a path that spends most of its time in one place.
    for (std::size_t i = 0; i < (trial == 0 ? sample.size() : drawn); ++i) {
      const FixPair& pair = sample[trial == 0 ? i : random() % sample.size()];
      sums.add(pair.camera, pair.fix);
    }
    if (!(sums.from_squares() > 0 && sums.to_squares() > 0)) continue;
    const Sim3d similarity = similarity_of(sums);
    std::vector<double> misses(sample.size());
    std::ranges::transform(sample, misses.begin(),
                           [&](const FixPair& pair) { return norm(similarity * pair.camera - pair.fix); });
    if (const double miss = quantile(misses, 0.6);
        similarity.scale > 0 && miss < (trial == 0 ? least : 0.7 * least)) {
      least = miss;
      best = similarity;
    }
  }
  return best;
}

/// The largest eigenvalue's root and its eigenvector, by power iteration.
std::pair<double, Vec3d> widest_axis(Mat3d covariance) {
  const Mat3d original = covariance;
  for (int squarings = 0; squarings < 10; ++squarings)
    covariance = (covariance / norm(covariance)) * (covariance / norm(covariance));
  int column = 0;
  for (int i = 1; i < 3; ++i) column = covariance(i, i) > covariance(column, column) ? i : column;
  const Vec3d axis = normalized(covariance.block<3, 1>(0, column));
  return {std::sqrt(dot(axis, original * axis)), axis};
}

class PathFitter {
 public:
  PathFitter(const std::vector<FixPair>& pairs, const KnownOfPath& known, const Sim3d& start)
      : pairs_(pairs), known_(known) {
    fit_.local_from_path = start;
    for (const FixPair& pair : pairs)
      fit_.centre += (start * pair.camera) / static_cast<double>(pairs.size());
    if (known.has_scale) move({}, {}, 1 / start.scale);
    if (!known.up_sigma) return;
    const Vec3d up = rotate_unit(start.rotation, vertical), axis = cross(up, vertical);
    if (norm(axis) > 0) move(angle_between(up, vertical) * normalized(axis), {}, 1);
  }

  std::optional<PathFit> fit() {
    constexpr int rounds = 20;
    Information information, covariance;
    for (int round = 0; round < rounds; ++round) {
      measure_errors();
      Step gradient, step;
      information = linearise(gradient);
      if (!solve_positive_definite(information, -gradient, step)) return {};
      const Vec3d turn = step.block<3, 1>(0, 0);
      move(turn / std::max(1.0, 2 * norm(turn)), step.block<3, 1>(3, 0),
           known_.has_scale ? 1 : std::exp(std::clamp(step[6], -0.5, 0.5)));
    }
    measure_errors();
    if (!solve_positive_definite(information, Information::identity(), covariance)) return {};
    std::tie(fit_.weakest_sigma, fit_.weakest_axis) = widest_axis(covariance.block<3, 3>(0, 0));
    fit_.up_sigma = std::sqrt(covariance(0, 0) + covariance(1, 1));
    fit_.heading_sigma = std::sqrt(covariance(2, 2));
    fit_.scale_sigma = std::sqrt(covariance(6, 6));
    return fit_;
  }

 private:
  void move(const Vec3d& turn, const Vec3d& shift, double scale) {
    fit_.local_from_path = Sim3d{from_rotation_vector(turn), fit_.centre + shift, scale} *
                           Sim3d{{}, -fit_.centre, 1} * fit_.local_from_path;
    fit_.centre += shift;
  }

  double squared_sigmas(const Vec3d& error) const {
    return squared_norm(Vec3d{error[0] / sigmas_[0], error[1] / sigmas_[1], error[2] / sigmas_[2]});
  }

  void measure_errors() {
    // No receiver is better than this in metres, and none is much better in height than in position.
    constexpr double least_sigma = 0.01, least_height_share = 0.2, inlier_sigmas = 5;
    std::vector<double> horizontal, heights;
    errors_.clear();
    for (const FixPair& pair : pairs_) {
      const Vec3d& error = errors_.emplace_back(fit_.local_from_path * pair.camera - pair.fix);
      horizontal.push_back(std::hypot(error[0], error[1]));
      heights.push_back(std::abs(error[2]));
    }
    // The upper quartiles of Rayleigh's and the folded normal distribution, less what the fit has absorbed.
    const auto count = static_cast<double>(pairs_.size());
    const double unfitted = std::sqrt(count / (count - 3));
    const double sigma = std::max(unfitted * quantile(horizontal, 0.75) / 1.665, least_sigma);
    sigmas_ = {sigma, sigma, std::max(unfitted * quantile(heights, 0.75) / 1.15, least_height_share * sigma)};

    Vec3d squares, previous;
    double products = 0;
    fit_.inliers = 0;
    for (const Vec3d& error : errors_) {
      if (squared_sigmas(error) > inlier_sigmas * inlier_sigmas) continue;
      ++fit_.inliers;
      for (int axis = 0; axis < 3; ++axis) squares[axis] += error[axis] * error[axis];
      products += error[0] * previous[0] + error[1] * previous[1];
      previous = error;
    }
    fit_.horizontal_rmse = std::sqrt((squares[0] + squares[1]) / std::max(fit_.inliers, 1));
    fit_.vertical_rmse = std::sqrt(squares[2] / std::max(fit_.inliers, 1));
    // Errors with the correlation ρ from fix to fix are worth (1 − ρ)/(1 + ρ) as many independent ones. The
    // fit has taken the slowest of them out of the residuals, which is worth about two more.
    const double rho = std::clamp(products / std::max(squares[0] + squares[1], 1e-30), 0.0, 1.0);
    const double independent = std::max(count * (1 - rho) / (1 + rho) - 2, 1.0);
    // A receiver that smooths its fixes also drifts, by some decimetres, and a short path's fit absorbs that.
    const double unseen_drift = rho * std::min(2 * sigma, 0.25);
    independent_share_ = 1 / (count * (1 / independent + std::pow(unseen_drift / sigma, 2)));
  }

  Information linearise(Step& gradient) const {
    constexpr double loss_sigmas = 4;
    Information information;
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      const Vec3d arm = fit_.local_from_path * pairs_[i].camera - fit_.centre;
      Matrix<double, 3, 7> d_res_d_step;
      d_res_d_step.set_block(0, 0, -skew(arm));
      d_res_d_step.set_block(0, 3, Mat3d::identity());
      d_res_d_step.set_block(0, 6, arm);
      const double weight =
          independent_share_ / (1 + squared_sigmas(errors_[i]) / (loss_sigmas * loss_sigmas));
      for (int axis = 0; axis < 3; ++axis) {
        const Step row = transpose(d_res_d_step.block<1, 7>(axis, 0)) / sigmas_[axis];
        information += weight * row * transpose(row);
        gradient += weight * errors_[i][axis] / sigmas_[axis] * row;
      }
    }
    // No angle is less certain than a radian, which keeps a straight path solvable.
    for (int axis = 0; axis < 3; ++axis) information(axis, axis) += 1;
    if (known_.has_scale) information(6, 6) *= 1e9;
    if (known_.up_sigma) {
      const Vec3d tilt = cross(vertical, rotate_unit(fit_.local_from_path.rotation, vertical));
      for (int axis = 0; axis < 2; ++axis) {
        information(axis, axis) += 2 / std::pow(*known_.up_sigma, 2);
        gradient[axis] += 2 * tilt[axis] / std::pow(*known_.up_sigma, 2);
      }
    }
    return information;
  }

  const std::vector<FixPair>& pairs_;
  KnownOfPath known_;
  PathFit fit_;
  std::vector<Vec3d> errors_;
  Vec3d sigmas_;
  double independent_share_ = 1;
};

}  // namespace

std::optional<PathFit> fit_path(const std::vector<FixPair>& pairs, const KnownOfPath& known) {
  if (pairs.size() < fewest_fix_pairs) return {};
  const std::optional<Sim3d> start = least_median_similarity(pairs);
  return start ? PathFitter(pairs, known, *start).fit() : std::nullopt;
}

}  // namespace lktrack::world
