#include "slam/inertial/sparse_fit.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <random>

namespace lktrack::slam::inertial {

struct SparseFit::State {
  std::vector<Limits> limits;
  std::vector<double> factors;  ///< By kind.
  std::vector<int> kinds;       ///< By triple of equations.
  std::vector<double> weights;  ///< By triple of equations that has a kind.
  std::size_t weighed = 0;
  std::vector<Eigen::Triplet<double>> entries;
  std::vector<double> wanted;
  int unknowns = 0;
  Eigen::SparseMatrix<double> jacobian;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>, Eigen::Lower, Eigen::NaturalOrdering<int>> cholesky;
  Eigen::VectorXd solution;

  Eigen::Map<const Eigen::VectorXd> right_side() const { return {wanted.data(), std::ssize(wanted)}; }
  Eigen::VectorXd fitted_to(const Eigen::VectorXd& right) const {
    return cholesky.solve(Eigen::VectorXd(jacobian.transpose() * right));
  }
};

SparseFit::SparseFit(std::vector<Limits> kinds) : state_(std::make_unique<State>()) {
  state_->factors.assign(kinds.size(), 1);
  state_->limits = std::move(kinds);
}

SparseFit::~SparseFit() = default;

void SparseFit::begin(int unknowns) {
  state_->unknowns = unknowns;
  state_->weighed = 0;
  state_->kinds.clear();
  state_->entries.clear();
  state_->wanted.clear();
}

void SparseFit::add(std::initializer_list<Term> terms, const Vec3d& wanted, double sigma, int kind) {
  State& state = *state_;
  double weight = 1 / sigma;
  if (kind != known_noise) {
    if (state.weighed == state.weights.size()) state.weights.push_back(1);
    weight *= state.weights[state.weighed++] / state.factors[kind];
  }
  state.kinds.push_back(kind);
  for (int row = 0; row < 3; ++row) {
    for (const auto& [column, matrix] : terms) {
      for (int i = 0; i < 3; ++i) {
        if (matrix(row, i) != 0)
          state.entries.emplace_back(static_cast<int>(state.wanted.size()), column + i,
                                     weight * matrix(row, i));
      }
    }
    state.wanted.push_back(weight * wanted[row]);
  }
}

bool SparseFit::solve() {
  State& state = *state_;
  state.jacobian.resize(std::ssize(state.wanted), state.unknowns);
  state.jacobian.setFromTriplets(state.entries.begin(), state.entries.end());
  if (state.cholesky.compute(state.jacobian.transpose() * state.jacobian).info() != Eigen::Success)
    return false;
  state.solution = state.fitted_to(state.right_side());
  // The weights span many orders, and the normal equations square them. One refinement wins the digits back.
  state.solution += state.fitted_to(state.right_side() - state.jacobian * state.solution);
  return state.solution.allFinite();
}

// A kind's variance is its sum of squares over its share of the redundancy. That share is the sum of squares
// that noise of variance 1 would leave, so it is measured by fitting such noise.
void SparseFit::learn_noise() {
  constexpr int draws = 4;
  constexpr double outlier_sigmas = 5;
  State& state = *state_;
  const Eigen::VectorXd errors = state.right_side() - state.jacobian * state.solution;
  Eigen::VectorXd left = Eigen::VectorXd::Zero(errors.size()), noise(errors.size());
  std::mt19937 random(1);
  for (int draw = 0; draw < draws; ++draw) {
    for (double& value : noise) value = random() % 2 == 0 ? 1 : -1;
    left += (noise - state.jacobian * state.fitted_to(noise)).cwiseAbs2() / draws;
  }
  // One more of each keeps a kind without redundancy where it is.
  std::vector<double> squares(state.factors.size(), 1), redundancy = squares;
  auto weight = state.weights.begin();
  for (Eigen::Index row = 0; row < errors.size(); row += 3) {
    const int kind = state.kinds[row / 3];
    if (kind == known_noise) continue;
    const double square = errors.segment<3>(row).squaredNorm();
    squares[kind] += square;
    redundancy[kind] += left.segment<3>(row).sum();
    *weight = 1 / std::sqrt(1 + square / std::pow(*weight * outlier_sigmas, 2));
    ++weight;
  }
  for (std::size_t kind = 0; kind < squares.size(); ++kind) {
    state.factors[kind] = std::clamp(state.factors[kind] * std::sqrt(squares[kind] / redundancy[kind]),
                                     state.limits[kind].least, state.limits[kind].most);
  }
}

double SparseFit::value(int column) const {
  return state_->solution[column];
}

double SparseFit::sigma(int column) const {
  const Eigen::VectorXd covariances =
      state_->cholesky.solve(Eigen::VectorXd(Eigen::VectorXd::Unit(state_->unknowns, column)));
  return covariances[column] > 0 ? std::sqrt(covariances[column]) : INFINITY;
}

}  // namespace lktrack::slam::inertial
