#include <catch2/catch.hpp>

#include "camera/projection.hpp"
#include "core/errors.hpp"
#include "io/calibration/calibration.hpp"
#include "support/has_message.hpp"

namespace lktrack::test {
namespace {

constexpr Camera full_hd{CameraModel::opencv,           1920, 1080, 1500, 1510, 950, 545,
                         {-0.2, 0.1, 0.01, -0.02, 0.03}};
const io::Calibration full_hd_file{"lens.yaml", {full_hd}};

}  // namespace

TEST_CASE("a calibration of the clip's size is used as it is") {
  const io::FittedCamera fitted = io::fit_calibration(full_hd_file, {1920, 1080, GENERATE(0, 90, 180)});
  CHECK(fitted.notes.empty());
  CHECK(std::pair(fitted.camera.cx, fitted.camera.cy) == std::pair(950.0, 545.0));
}

TEST_CASE("a scaled calibration sees a point at the same place in the picture") {
  const io::ClipGeometry clip =
      GENERATE(io::ClipGeometry{960, 540}, io::ClipGeometry{854, 480}, io::ClipGeometry{3840, 2160},
               io::ClipGeometry{1440, 1080, 0, false, 4.0 / 3});
  const io::FittedCamera fitted = io::fit_calibration(full_hd_file, clip);
  const Vec2d before = project(full_hd, {0.4, -0.2, 1}), after = project(fitted.camera, {0.4, -0.2, 1});
  CHECK((after[0] + 0.5) / clip.width == Approx((before[0] + 0.5) / 1920));
  CHECK((after[1] + 0.5) / clip.height == Approx((before[1] + 0.5) / 1080));
  CHECK_THAT(fitted.notes.at(0), Catch::Contains("scaled"));
}

TEST_CASE("a calibration of the stored picture turns with it") {
  const io::ClipGeometry clip{1080, 1920, GENERATE(90, 270), GENERATE(false, true)};
  io::Calibration file = full_hd_file;
  file.cameras[0].model = GENERATE(CameraModel::opencv, CameraModel::fisheye);
  Vec3d ray{0.4, -0.2, 1};
  Vec2d pixel = project(file.cameras[0], ray);
  if (clip.mirrored) {
    ray[0] = -ray[0];
    pixel[0] = 1919 - pixel[0];
  }
  ray = clip.rotation == 90 ? Vec3d{-ray[1], ray[0], 1} : Vec3d{ray[1], -ray[0], 1};
  pixel = clip.rotation == 90 ? Vec2d{1079 - pixel[1], pixel[0]} : Vec2d{pixel[1], 1919 - pixel[0]};
  if (GENERATE(false, true)) file.cameras[0].width = file.cameras[0].height = 0;
  const io::FittedCamera fitted = io::fit_calibration(file, clip);
  CHECK(squared_norm(project(fitted.camera, ray) - pixel) < 1e-16);
  CHECK_THAT(fitted.notes.at(0), Catch::Contains("turned"));
}

TEST_CASE("a calibration of another shape is refused with both sizes") {
  CHECK_THROWS_MATCHES(io::fit_calibration(full_hd_file, {640, 480}), InputError,
                       has_message("1920x1080 but the clip is 640x480"));
  CHECK_THROWS_AS(io::fit_calibration(full_hd_file, {848, 480}), InputError);
  CHECK_THROWS_AS(io::fit_calibration(full_hd_file, {1080, 1920}), InputError);
}

TEST_CASE("a calibration without a size must have its principal point near the middle") {
  const io::Calibration file = io::parse_calibration("500 0 320\n0 500 240\n0 0 1\n", "K.txt");
  CHECK(io::fit_calibration(file, {640, 480}).camera.width == 640);
  CHECK(io::fit_calibration(file, {640, 480}).notes.empty());
  CHECK(io::fit_calibration(file, {800, 600}).notes.size() == 1);
  CHECK_THROWS_MATCHES(io::fit_calibration(file, {1280, 960}), InputError,
                       has_message("640x480, but the clip is 1280x960"));
}

TEST_CASE("KITTI's rectified images take the rectified camera") {
  const Camera camera =
      io::fit_calibration(io::read_calibration("tests/calibration/files/kitti_raw.txt"), {600, 400}).camera;
  CHECK(camera.model == CameraModel::pinhole);
  CHECK(camera.fx == 450);
}

}  // namespace lktrack::test
