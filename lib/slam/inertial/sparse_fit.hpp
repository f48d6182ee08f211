#pragma once

#include <memory>
#include <vector>

#include "math/matrix.hpp"

namespace lktrack::slam::inertial {

/// Sparse linear least squares that learns how noisy each kind of equation is, and which equations are
/// outliers. Each round adds the same equations in the same order, with new values. Unknowns are eliminated
/// in the order of their columns, so those that many equations share belong at the end.
class SparseFit {
 public:
  /// The factor on the sigmas of one kind of equation starts at 1, and stays within these.
  struct Limits {
    double least = 1;
    double most = 1;
  };
  /// A matrix times three unknowns from this column on. Its zeros touch no unknown.
  struct Term {
    int column = 0;
    Mat3d matrix;
  };
  static constexpr int known_noise = -1;

  explicit SparseFit(std::vector<Limits> kinds);
  ~SparseFit();

  void begin(int unknowns);
  /// Three equations: the sum of the terms is `wanted`.
  void add(std::initializer_list<Term> terms, const Vec3d& wanted, double sigma, int kind = known_noise);
  /// False if the equations leave an unknown open.
  bool solve();
  /// From the solved round, for the next.
  void learn_noise();

  double value(int column) const;
  Vec3d vector(int column) const { return {value(column), value(column + 1), value(column + 2)}; }
  double sigma(int column) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lktrack::slam::inertial
