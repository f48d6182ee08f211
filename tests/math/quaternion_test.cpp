#include <catch2/catch.hpp>

#include "eigen_oracle.hpp"

namespace lktrack::test {

TEMPLATE_TEST_CASE("quaternion arithmetic matches Eigen", "", float, double) {
  using Q = Quaternion<TestType>;
  using E = Eigen::Quaterniond;
  constexpr double near = 5 * tolerance<TestType>;
  Random random(2);
  for (int trial = 0; trial < 50; ++trial) {
    const auto any = [&] { return Q::from_parts(random.uniform(0.3, 1), random.vector<3, TestType>(1)); };
    const Q a = any(), b = -any(), c = any();
    const E ea = to_eigen(a), eb = to_eigen(b), real(1, 0, 0, 0);
    const TestType s = random.uniform(0.5, 2);
    CHECK(gap(a + b, E(ea.coeffs() + eb.coeffs())) < near);
    CHECK(gap(a - b, E(ea.coeffs() - eb.coeffs())) < near);
    CHECK(gap(a * b, ea * eb) < near);
    CHECK(gap(a / b, ea * eb.inverse()) < near);
    CHECK(gap(s + a, E(ea.coeffs() + s * real.coeffs())) < near);
    CHECK(gap(a - s, E(ea.coeffs() - s * real.coeffs())) < near);
    CHECK(gap(s - a, E(s * real.coeffs() - ea.coeffs())) < near);
    CHECK(gap(s * a, E(s * ea.coeffs())) < near);
    CHECK(gap(a / s, E(ea.coeffs() / s)) < near);
    CHECK(gap(s / a, E(s * ea.inverse().coeffs())) < near);
    CHECK(gap(fma(a, b, c), E((ea * eb).coeffs() + to_eigen(c).coeffs())) < near);
    CHECK(gap(fma(a, s, c), E(s * ea.coeffs() + to_eigen(c).coeffs())) < near);
    CHECK(gap(conjugate(a), ea.conjugate()) < near);
    CHECK(gap(reciprocal(a), ea.inverse()) < near);
    CHECK(gap(unit(a), ea.normalized()) < near);
    CHECK(length(a) == Approx(ea.norm()));
    CHECK(squared_length(a) == Approx(ea.squaredNorm()));
    CHECK(gap(exp(log(b)), eb) < near);

    Q chained = a;
    ((((chained *= b) += c) -= s) /= b) *= s;
    CHECK(gap(chained, to_eigen((a * b + c - s) / b * s)) < near);

    const auto v = random.vector<3, TestType>(1);
    CHECK(gap(rotate(a, v), ea.normalized() * to_eigen(v)) < near);
    CHECK(gap(rotate_unit(unit(a), v), ea.normalized() * to_eigen(v)) < near);
    CHECK(gap(inverse_rotate(a, v), ea.normalized().inverse() * to_eigen(v)) < near);
    CHECK(gap(inverse_rotate_unit(unit(a), v), ea.normalized().inverse() * to_eigen(v)) < near);
  }
}

TEMPLATE_TEST_CASE("exp and log hold on the real axis", "", float, double) {
  using Q = Quaternion<TestType>;
  CHECK(gap(exp(Q{0, 0, 0, 0}), {1, 0, 0, 0}) == 0);
  CHECK(gap(log(Q{1, 0, 0, 0}), {0, 0, 0, 0}) == 0);
  CHECK(gap(log(Q{2, 0, 0, 0}), {std::log(2), 0, 0, 0}) < tolerance<TestType>);
  CHECK(gap(log(Q{-1, 0, 0, 0}), {0, std::numbers::pi, 0, 0}) < tolerance<TestType>);
  CHECK(gap(log(Q{-1, 0, 1e-12F, 0}), {0, 0, std::numbers::pi, 0}) < tolerance<TestType>);
}

TEMPLATE_TEST_CASE("rotation conversions match Eigen, at zero and near pi too", "", float, double) {
  constexpr double near = tolerance<TestType>;
  const auto other = Random(3).pose<TestType>(1, 0).rotation;
  for (const auto& rotation : hard_rotations<TestType>()) {
    const Eigen::AngleAxisd expected(rotation.angle, to_eigen(rotation.axis));
    const auto q = from_axis_angle(rotation);
    CAPTURE(rotation.angle);
    CHECK(gap(q, Eigen::Quaterniond(expected)) < near);
    CHECK(gap(exp(decltype(q)::from_parts(0, rotation.angle / 2 * rotation.axis)), to_eigen(q)) < near);
    CHECK(gap(to_matrix3(q), expected.matrix()) < near);
    CHECK(gap(to_matrix4(q), Eigen::Isometry3d(expected).matrix()) < near);
    CHECK(angle_between(from_matrix(to_matrix3(q)), q) < near);
    CHECK(angle_between(from_matrix(to_matrix4(q)), q) < near);
    CHECK(gap(to_rotation_vector(q), expected.angle() * expected.axis()) < near);
    CHECK(gap(to_rotation_vector(-q), expected.angle() * expected.axis()) < near);
    for (const TestType t : {0.0F, 0.25F, 1.0F}) {
      const Eigen::Quaterniond between = to_eigen(other).slerp(t, to_eigen(-q * other));
      CHECK(to_eigen(slerp(other, -q * other, t)).angularDistance(between) < near);
    }
  }
}

}  // namespace lktrack::test
