#include "camera/bearing.hpp"

#include <catch2/catch.hpp>

#include "support/random.hpp"
#include "synthetic/cameras.hpp"

namespace lktrack::test {

TEST_CASE("in front of a camera, a bearing has the pixel of its ray") {
  Random random(7);
  for (const Camera& camera : every_kind_of_camera) {
    for (int trial = 0; trial < 50; ++trial) {
      const Vec3d ray{trial * random.uniform(-0.01, 0.01), trial * random.uniform(-0.01, 0.01), 1};
      Vec2d pixel;
      Vec3d bearing;
      REQUIRE(project_bearing(camera, 3.0 * ray, pixel));
      CHECK(norm(pixel - project(camera, ray)) < 1e-9);
      REQUIRE(unproject_bearing(camera, pixel, bearing));
      CHECK(norm(bearing - normalized(ray)) < 1e-9);
    }
  }
}

TEST_CASE("a wide fisheye and a 360 camera reach bearings beside and behind them") {
  for (const Camera& camera : {wide_fisheye_camera, equirectangular_camera(2000, 1000)}) {
    for (const Vec3d& ray : {Vec3d{1, 0, 0}, {0, -1, 0}, {-1, 2, -1}, {3, 1, -2}}) {
      Vec2d pixel;
      Vec3d bearing;
      REQUIRE(project_bearing(camera, ray, pixel));
      REQUIRE(unproject_bearing(camera, pixel, bearing));
      CHECK(norm(bearing - normalized(ray)) < 1e-9);
    }
  }
  Vec2d pixel;
  project_bearing(equirectangular_camera(2000, 1000), {1, 1, 0}, pixel);
  CHECK(norm(pixel - Vec2d{1499.5, 749.5}) < 1e-9);
}

TEST_CASE("a lens says which bearings and pixels it does not reach") {
  Vec2d pixel;
  Vec3d bearing;
  CHECK_FALSE(project_bearing(pinhole_camera, {1, 0, -1}, pixel));
  CHECK_FALSE(project_bearing(wide_fisheye_camera, {0, 0, -1}, pixel));
  CHECK_FALSE(project_bearing(fisheye_camera, {1, 0, -2}, pixel));  // Its polynomial has folded back.
  CHECK_FALSE(unproject_bearing(fisheye_camera, {5000, 0}, bearing));
}

}  // namespace lktrack::test
