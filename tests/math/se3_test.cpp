#include <catch2/catch.hpp>

#include "eigen_oracle.hpp"

namespace lktrack::test {
namespace {

/// The matrix exponential by its definition.
Eigen::Matrix4d twist_exponential(const Eigen::Matrix<double, 6, 1>& x) {
  Eigen::Matrix4d generator, term = Eigen::Matrix4d::Identity(), sum = term;
  generator << 0, -x[2], x[1], x[3], x[2], 0, -x[0], x[4], -x[1], x[0], 0, x[5], 0, 0, 0, 0;
  for (int power = 1; power < 40; ++power) sum += term = term * generator / power;
  return sum;
}

}  // namespace

TEMPLATE_TEST_CASE("SE(3) matches 4x4 matrices", "", float, double) {
  using Pose = SE3<TestType>;
  constexpr double near = 5 * tolerance<TestType>;
  Random random(4);
  for (const auto& rotation : hard_rotations<TestType>()) {
    auto twist = random.vector<6, TestType>(1);
    twist.set_block(0, 0, rotation.angle * rotation.axis);
    const Pose a = Pose::exp(twist), b = random.pose<TestType>(1, 1);
    const Eigen::Matrix4d ea = twist_exponential(to_eigen(twist)), eb = to_eigen(to_matrix4(b));
    const auto point = random.vector<3, TestType>(1);
    CAPTURE(rotation.angle);
    CHECK(gap(to_matrix4(a), ea) < near);
    CHECK(gap(log(a), to_eigen(twist)) < near);
    CHECK(gap(to_matrix4(a * b), ea * eb) < near);
    CHECK(gap(to_matrix4(inverse(a)), ea.inverse()) < near);
    CHECK(gap(a * point, Eigen::Isometry3d(ea) * to_eigen(point)) < near);
    CHECK(gap(to_matrix4(Pose::exp(adjoint(b) * twist)), eb * ea * eb.inverse()) < near);
  }
}

TEST_CASE("Sim(3) composes, inverts and projects like its rigid camera") {
  Random random(5);
  const Sim3d a{random.pose(1, 0).rotation, random.vector<3>(1), 2.5};
  const Sim3d b{random.pose(1, 0).rotation, random.vector<3>(1), 0.3};
  const Vec3d point = random.vector<3>(1);
  CHECK(norm((a * b) * point - a * (b * point)) < 1e-12);
  CHECK(norm(inverse(a) * (a * point) - point) < 1e-12);
  CHECK(angle_between(to_rigid_camera(a) * point, a * point) < 1e-12);
}

TEST_CASE("the small Cholesky solve inverts a positive definite matrix and refuses others") {
  Matrix<double, 6, 6> root, x;
  Random random(6);
  for (double& value : root.values) value = random.normal(1);
  const auto a = root * transpose(root);
  REQUIRE(solve_positive_definite(a, a * root, x));
  CHECK(norm(x - root) < 1e-9);
  CHECK_FALSE(solve_positive_definite(-a, root, x));
}

}  // namespace lktrack::test
