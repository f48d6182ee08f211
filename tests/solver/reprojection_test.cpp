#include <catch2/catch.hpp>

#include "solver/schur_steps.hpp"
#include "support/random.hpp"
#include "synthetic/cameras.hpp"

namespace lktrack::test {

using namespace solver;

namespace {

/// The unknowns are the pose's 6, the point's 3, and the intrinsics.
constexpr int first_intrinsic = 9;
using Step = Vector<double, first_intrinsic + intrinsic_count>;

/// Checks the first `unknowns` columns of the Jacobian of residual(view, ray), at a random pose and point.
template <class Function>
void check_jacobians(Random& random, const Camera& camera, bool at_infinity, int unknowns,
                     Function residual) {
  const SE3d pose = random.pose(0.1, 0.2);
  const Vec3d pivot = random.vector<3>(0.2);
  const Anchor anchor{to_matrix3(random.pose(0.1, 0).rotation), random.vector<3>(0.2)};
  const Vec3d point{random.normal(0.2), random.normal(0.2), at_infinity ? 0 : random.uniform(0.05, 0.5)};
  const auto at = [&](const Step& step) {
    const SE3d moved = incremented(pose, step.block<6, 1>(0, 0));
    const IntrinsicVector intrinsics =
        intrinsic_values(camera, 0) + step.block<intrinsic_count, 1>(first_intrinsic, 0);
    const View view{to_matrix3(moved.rotation), moved.translation, pivot,
                    with_intrinsics(camera, intrinsics)};
    return residual(view, WorldRay(anchor, point + step.block<3, 1>(6, 0)));
  };
  const auto centre = at({});
  Matd<2, first_intrinsic + intrinsic_count> jacobian;
  jacobian.set_block(0, 0, centre.d_res_d_pose);
  jacobian.set_block(0, 6, WorldRay(anchor, point).d_res_d_point(centre));
  jacobian.set_block(0, first_intrinsic, centre.d_res_d_intrinsics);
  for (int unknown = 0; unknown < unknowns; ++unknown) {
    Step step;
    step[unknown] = 1e-6;
    CAPTURE(camera.model, unknown);
    CHECK(norm((at(step).residual({}) - at(-step).residual({})) / 2e-6 - jacobian.block<2, 1>(0, unknown)) <
          1e-5);
  }
}

}  // namespace

TEST_CASE("every reprojection Jacobian matches finite differences") {
  Random random(8);
  const auto residual = [](const View& view, const WorldRay& ray) {
    return reproject(view, ray.anchor.centre, ray.direction, ray.rho);
  };
  for (const Camera& camera : every_kind_of_camera) {
    for (int trial = 0; trial < 20; ++trial) {
      check_jacobians(random, camera, trial == 0, first_intrinsic + readout_time, residual);
    }
  }
}

TEST_CASE("every Jacobian of a rig's residual matches finite differences, also beside and behind") {
  Random random(8);
  const auto check_at = [&](const Camera& camera, double turn) {
    for (int trial = 0; trial < 20; ++trial) {
      const SE3d cam_from_body{from_rotation_vector(Vec3d{0, turn, 0} + random.vector<3>(0.05)),
                               random.vector<3>(0.1)};
      Vec2d pixel;
      REQUIRE(project_bearing(camera, rotate_unit(cam_from_body.rotation, Vec3d{0, 0.2, 1}), pixel));
      const auto residual = [&](const View& view, const WorldRay& ray) {
        return reproject_in_rig(view, {view.camera, cam_from_body}, ray.anchor.centre, ray.direction, ray.rho,
                                pixel);
      };
      const int intrinsics = camera.model == CameraModel::equirectangular ? 0 : intrinsic_count;
      check_jacobians(random, camera, trial == 0, first_intrinsic + intrinsics, residual);
    }
  };
  for (const Camera& camera : every_kind_of_camera) check_at(camera, 0);
  for (const double turn : {1.57, 2.0}) check_at(wide_fisheye_camera, turn);
  for (const double turn : {0.0, 1.57, 3.14}) check_at(equirectangular_camera(2000, 1000), turn);
}

TEST_CASE("on the sphere a residual is short across the seam and across a pole") {
  const Camera camera = equirectangular_camera(2000, 1000);
  const auto distance = [&](const Vec2d& a, const Vec2d& b) {
    return norm(bearing_residual(camera, sphere_point(camera, a).bearing, b).value);
  };
  CHECK(distance({0, 499.5}, {1999, 499.5}) == Approx(1));
  CHECK(distance({200, 0}, {1200, 0}) == Approx(1));
}

TEST_CASE("a pose prior's Jacobians match finite differences") {
  Random random(14);
  for (int trial = 0; trial < 20; ++trial) {
    const std::array poses{random.pose(1, 1), random.pose(1, 1)};
    const std::array pivots{random.vector<3>(2), random.vector<3>(2)};
    const PosePrior prior{
        0, trial % 2 == 0 ? 1 : scene::world_reference, random.pose(1, 1), {}, random.pose(1, 1)};
    const auto at = [&](const Vector<double, 12>& step) {
      std::array<View, 2> views;
      for (int i = 0; i < 2; ++i) {
        const SE3d moved = incremented(poses[i], step.block<6, 1>(6 * i, 0));
        views[i] = {to_matrix3(moved.rotation), moved.translation, pivots[i], {}};
      }
      return prior_residual(prior, views.data());
    };
    Matd<6, 12> jacobian;
    jacobian.set_block(0, 0, at({}).d_res_d_pose);
    jacobian.set_block(0, 6, at({}).d_res_d_reference);
    for (int unknown = 0; unknown < 12; ++unknown) {
      Vector<double, 12> step;
      step[unknown] = 1e-6;
      CAPTURE(trial, unknown);
      CHECK(norm((at(step).value - at(-step).value) / 2e-6 - jacobian.block<6, 1>(0, unknown)) < 1e-7);
    }
  }
}

TEST_CASE("the loss's slope is its derivative") {
  for (const Loss loss : {Loss{0}, Loss{1.5}}) {
    for (const double s : {0.01, 1.0, 400.0}) {
      CHECK(loss.slope(s) == Approx((loss.value(s + 1e-4) - loss.value(s - 1e-4)) / 2e-4));
    }
  }
}

TEST_CASE("the inverse Cholesky factor whitens its matrix") {
  const Mat3d h{4, 1, -0.5, 1, 3, 0.2, -0.5, 0.2, 2};
  CHECK(norm(inverse_cholesky(h) * h * transpose(inverse_cholesky(h)) - Mat3d::identity()) < 1e-12);
}

}  // namespace lktrack::test
