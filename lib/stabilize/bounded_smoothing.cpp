#include "stabilize/bounded_smoothing.hpp"

#include <Eigen/SparseCholesky>

#include <algorithm>

namespace lktrack::stabilize {
namespace {

using Mat6d = Matrix<double, 6, 6>;

/// The linear system of one step. The terms tie each axis to the next two frames, and the bounds tie the
/// axes of one frame.
class BandedSystem {
 public:
  BandedSystem(int frames, const std::vector<SmoothingTerm>& terms)
      : bands_(frames, {1, 0, 0}), matrix_(6 * frames, 6 * frames) {
    for (const SmoothingTerm& term : terms) {
      for (int i = 0; i < 3 && term.first + i < frames; ++i) {
        for (int j = i; j < 3; ++j) bands_[term.first + i][j - i] += term.factors[i] * term.factors[j];
      }
    }
  }

  /// Solves with `blocks` added along the diagonal. False if rounding has made the matrix indefinite.
  bool solve(const std::vector<Mat6d>& blocks, std::vector<Vec6d>& values) {
    const int frames = static_cast<int>(bands_.size());
    matrix_.setZero();
    Eigen::VectorXd right(6 * frames);
    for (int column = 0; column < 6 * frames; ++column) {
      const int frame = column / 6, axis = column % 6;
      matrix_.startVec(column);
      for (int back = std::min(frame, 2); back > 0; --back)
        matrix_.insertBack(column - 6 * back, column) = bands_[frame - back][back];
      for (int row = 0; row <= axis; ++row)
        matrix_.insertBack(6 * frame + row, column) =
            blocks[frame](row, axis) + (row == axis ? bands_[frame][0] : 0);
      right[column] = values[frame][axis];
    }
    matrix_.finalize();
    cholesky_.compute(matrix_);
    if (cholesky_.info() != Eigen::Success) return false;
    const Eigen::VectorXd solution = cholesky_.solve(right);
    for (int i = 0; i < 6 * frames; ++i) values[i / 6][i % 6] = solution[i];
    return solution.allFinite();
  }

 private:
  std::vector<std::array<double, 3>> bands_;
  Eigen::SparseMatrix<double> matrix_;
  Eigen::SimplicialLLT<Eigen::SparseMatrix<double>, Eigen::Upper, Eigen::NaturalOrdering<int>> cholesky_;
};

/// Half the cost's gradient, negated. Returns the cost.
double find_descent(const std::vector<SmoothingTerm>& terms, const std::vector<Vec6d>& x,
                    std::vector<Vec6d>& descent) {
  const int frames = static_cast<int>(x.size());
  double cost = 0;
  for (int i = 0; i < frames; ++i) {
    descent[i] = -x[i];
    cost += squared_norm(x[i]);
  }
  for (const SmoothingTerm& term : terms) {
    const int count = std::min(3, frames - term.first);
    Vec6d value = term.offset;
    for (int k = 0; k < count; ++k) value += term.factors[k] * x[term.first + k];
    for (int k = 0; k < count; ++k) descent[term.first + k] -= term.factors[k] * value;
    cost += squared_norm(value);
  }
  return cost;
}

}  // namespace

std::vector<Vec6d> smooth_within_bounds(int frames, const std::vector<SmoothingTerm>& terms,
                                        const std::vector<Bound>& bounds) {
  constexpr int most_steps = 100;
  constexpr double centring = 0.15, share_to_boundary = 0.99;
  BandedSystem system(frames, terms);
  std::vector<Vec6d> x(frames), step(frames);
  std::vector<Mat6d> blocks(frames);
  const auto count = static_cast<double>(std::max<std::size_t>(bounds.size(), 1));

  // Each bound has a slack s = limit − normal·x and a force z. Both stay positive while s·z falls to 0.
  struct Pair {
    double slack = 0, force = 0;
  };
  std::vector<Pair> pairs(bounds.size()), changes(bounds.size());
  const double first_gap = 1 + find_descent(terms, x, step) / frames;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    pairs[i].slack = std::max(bounds[i].limit, 0.1);
    pairs[i].force = first_gap / pairs[i].slack;
  }
  double left = 1;  // The share of the starting point's errors that the steps have not yet removed.
  for (int round = 0; round < most_steps; ++round) {
    const double cost = find_descent(terms, x, step);
    double gap = 0;
    for (const Pair& pair : pairs) gap += pair.slack * pair.force / count;
    if (left < 1e-9 && gap < 1e-4 + 1e-7 * cost / frames) break;
    std::ranges::fill(blocks, Mat6d());
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      const auto& [frame, normal, limit] = bounds[i];
      const auto [slack, force] = pairs[i];
      changes[i].slack = limit - dot(normal, x[frame]) - slack;
      blocks[frame] += (force / slack * normal) * transpose(normal);
      step[frame] -= (centring * gap - force * changes[i].slack) / slack * normal;
    }
    if (!system.solve(blocks, step)) break;
    double length = 1;
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      const auto [slack, force] = pairs[i];
      Pair& change = changes[i];
      change.slack -= dot(bounds[i].normal, step[bounds[i].frame]);
      change.force = (centring * gap - force * change.slack) / slack - force;
      if (change.slack < 0) length = std::min(length, -share_to_boundary * slack / change.slack);
      if (change.force < 0) length = std::min(length, -share_to_boundary * force / change.force);
    }
    for (int i = 0; i < frames; ++i) x[i] += length * step[i];
    for (std::size_t i = 0; i < bounds.size(); ++i)
      pairs[i] = {pairs[i].slack + length * changes[i].slack, pairs[i].force + length * changes[i].force};
    left *= 1 - length;
  }
  return x;
}

}  // namespace lktrack::stabilize
