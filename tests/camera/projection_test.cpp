#include "camera/projection.hpp"

#include <catch2/catch.hpp>
#include <opencv2/calib3d.hpp>

#include "support/random.hpp"
#include "synthetic/cameras.hpp"

namespace lktrack::test {

TEST_CASE("projection matches OpenCV, and unprojection undoes it") {
  Random random(7);
  for (const Camera& camera : every_kind_of_camera) {
    const cv::Matx33d k(camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1);
    const bool is_fisheye = camera.model == CameraModel::fisheye;
    const std::vector distortion(camera.distortion, camera.distortion + (is_fisheye ? 4 : 8));
    for (int trial = 0; trial < 200; ++trial) {
      const Vec2d pixel =
          trial == 0 ? Vec2d{camera.cx, camera.cy} : Vec2d{random.uniform(0, 639), random.uniform(0, 479)};
      Vec3d ray;
      REQUIRE(unproject(camera, pixel, ray));
      CHECK(norm(project(camera, 3.0 * ray) - pixel) < 1e-7);
      const std::vector<cv::Point3d> points{{ray[0], ray[1], ray[2]}};
      std::vector<cv::Point2d> theirs;
      if (is_fisheye) {
        cv::fisheye::projectPoints(points, theirs, cv::Vec3d(), cv::Vec3d(), k, distortion);
      } else {
        cv::projectPoints(points, cv::Vec3d(), cv::Vec3d(), k, distortion, theirs);
      }
      CHECK(norm(Vec2d{theirs[0].x, theirs[0].y} - pixel) < 1e-7);
    }
  }
}

TEST_CASE("a pixel past the fold of the lens model has no ray") {
  Vec3d ray;
  CHECK_FALSE(unproject({CameraModel::opencv, 640, 480, 300, 300, 320, 240, {-0.5}}, {0, 0}, ray));
}

}  // namespace lktrack::test
