#pragma once

#include "math/matrix.hpp"

namespace lktrack::world {

/// The sums over weighted pairs of vectors from which the best rotation between them follows, once each
/// side's mean is taken out: the orthogonal Procrustes problem, solved as by Kabsch and Umeyama.
class Procrustes {
 public:
  void add(const Vec3d& from, const Vec3d& to, double weight = 1);

  double weight() const { return weight_; }
  const Vec3d& from_mean() const { return from_mean_; }
  const Vec3d& to_mean() const { return to_mean_; }
  /// About the means.
  double from_squares() const { return from_squares_; }
  double to_squares() const { return to_squares_; }

  /// The rotation, or the reflection, that best takes `from` to `to`.
  Mat3d best(bool reflects = false) const;
  /// The curvature of half the sum of squares about the axis that the pairs fix least.
  double least_rotation_information(bool reflects = false) const;

  /// These judge any orthogonal matrix. Only the first counts a difference in size.
  double squares(const Mat3d& to_from) const;
  double correlation(const Mat3d& to_from) const;
  double scale(const Mat3d& to_from) const;

 private:
  double weight_ = 0;
  Vec3d from_mean_, to_mean_;
  double from_squares_ = 0, to_squares_ = 0;
  Mat3d products_;  ///< Σ w·to·fromᵀ
};

}  // namespace lktrack::world
