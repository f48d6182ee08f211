#include "world/procrustes.hpp"

#include <Eigen/LU>
#include <Eigen/SVD>
#include <algorithm>

namespace lktrack::world {
namespace {

using RowMatrix = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

/// U·diag(values)·Vᵀ, with the last value and column negated if U·Vᵀ would have the wrong handedness.
struct SignedSvd {
  SignedSvd(const Mat3d& matrix, bool reflects) {
    const Eigen::JacobiSVD<Eigen::Matrix3d> svd(RowMatrix(matrix.values),
                                                Eigen::ComputeFullU | Eigen::ComputeFullV);
    if (svd.info() != Eigen::Success) return;
    u = svd.matrixU();
    v = svd.matrixV();
    values = svd.singularValues();
    if ((u.determinant() * v.determinant() < 0) == reflects) return;
    u.col(2) *= -1;
    values[2] *= -1;
  }

  Eigen::Matrix3d u = Eigen::Matrix3d::Identity(), v = Eigen::Matrix3d::Identity();
  Eigen::Vector3d values = Eigen::Vector3d::Zero();
};

}  // namespace

// Welford's update, which keeps its digits when the means are far larger than the spread.
void Procrustes::add(const Vec3d& from, const Vec3d& to, double weight) {
  const Vec3d from_step = from - from_mean_, to_step = to - to_mean_;
  const double share = weight / (weight_ + weight), gain = share * weight_;
  weight_ += weight;
  from_mean_ += share * from_step;
  to_mean_ += share * to_step;
  from_squares_ += gain * squared_norm(from_step);
  to_squares_ += gain * squared_norm(to_step);
  products_ += gain * to_step * transpose(from_step);
}

Mat3d Procrustes::best(bool reflects) const {
  const SignedSvd svd(products_, reflects);
  Mat3d result;
  Eigen::Map<RowMatrix>(result.values) = svd.u * svd.v.transpose();
  return result;
}

double Procrustes::least_rotation_information(bool reflects) const {
  return SignedSvd(products_, reflects).values.tail<2>().sum();
}

double Procrustes::squares(const Mat3d& to_from) const {
  return std::max(from_squares_ + to_squares_ - 2 * dot(to_from, products_), 0.0);
}

double Procrustes::correlation(const Mat3d& to_from) const {
  return dot(to_from, products_) / std::max(std::sqrt(from_squares_ * to_squares_), 1e-30);
}

double Procrustes::scale(const Mat3d& to_from) const {
  return dot(to_from, products_) / std::max(from_squares_, 1e-30);
}

}  // namespace lktrack::world
