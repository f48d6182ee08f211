#include <catch2/catch.hpp>

#include "solver/schur_steps.hpp"
#include "support/random.hpp"
#include "synthetic/cameras.hpp"

namespace lktrack::test {

using namespace solver;

TEST_CASE("every reprojection Jacobian matches finite differences") {
  Random random(8);
  for (const Camera& camera : every_kind_of_camera) {
    for (int trial = 0; trial < 20; ++trial) {
      const SE3d pose = random.pose(0.1, 0.2);
      const Vec3d pivot = random.vector<3>(0.2);
      const Anchor anchor{to_matrix3(random.pose(0.1, 0).rotation), random.vector<3>(0.2)};
      const Vec3d point{random.normal(0.2), random.normal(0.2), trial == 0 ? 0 : random.uniform(0.05, 0.5)};
      // The unknowns are the pose's 6, the point's 3 and 5 intrinsics.
      const auto at = [&](const Vector<double, 14>& step) {
        const SE3d moved = incremented(pose, step.block<6, 1>(0, 0));
        Vec6d intrinsics;
        intrinsics.set_block(0, 0, step.block<5, 1>(9, 0));
        const View view{to_matrix3(moved.rotation), moved.translation, pivot,
                        with_intrinsics(camera, intrinsics + intrinsic_values(camera, 0))};
        return WorldRay(anchor, point + step.block<3, 1>(6, 0)).seen_from(view);
      };
      Matd<2, 14> jacobian;
      jacobian.set_block(0, 0, at({}).d_pixel_d_pose);
      jacobian.set_block(0, 6, WorldRay(anchor, point).d_pixel_d_point(at({})));
      jacobian.set_block(0, 9, at({}).d_pixel_d_intrinsics);
      for (int unknown = 0; unknown < 14; ++unknown) {
        Vector<double, 14> step;
        step[unknown] = 1e-6;
        CAPTURE(camera.model, unknown);
        CHECK(norm((at(step).pixel - at(-step).pixel) / 2e-6 - jacobian.block<2, 1>(0, unknown)) < 1e-5);
      }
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
