#include <algorithm>
#include <catch2/catch.hpp>
#include <opencv2/core.hpp>

#include "core/errors.hpp"
#include "io/calibration/calibration.hpp"
#include "support/has_message.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {
namespace {

/// The files in tests/calibration/files all describe this camera, with the lens and size that they can
/// express.
Camera example_camera(CameraModel model, std::vector<double> distortion, bool sized = true) {
  Camera camera{model, sized ? 640 : 0, sized ? 480 : 0, 500.25, 501.5, 318.75, 241.125};
  std::ranges::copy(distortion, camera.distortion);
  return camera;
}

void check_equal(const Camera& a, const Camera& b) {
  CHECK(a.model == b.model);
  CHECK(std::pair(a.width, a.height) == std::pair(b.width, b.height));
  CHECK(std::vector{a.fx, a.fy, a.cx, a.cy} == std::vector{b.fx, b.fy, b.cx, b.cy});
  CHECK(std::vector(a.distortion, a.distortion + 8) == std::vector(b.distortion, b.distortion + 8));
}

Camera parsed(std::string_view text) {
  return io::parse_calibration(text, "lens.txt").cameras.at(0);
}

}  // namespace

TEST_CASE("each program's calibration file gives its camera, also as Windows saves it") {
  const Camera radtan = example_camera(CameraModel::opencv, {-0.25, 0.125, 0.001, -0.002});
  const Camera five = example_camera(CameraModel::opencv, {-0.25, 0.125, 0.001, -0.002, 0.03});
  const Camera rational =
      example_camera(CameraModel::opencv, {-0.25, 0.125, 0.001, -0.002, 0.03, 0.4, 0.5, 0.6});
  const Camera fisheye = example_camera(CameraModel::fisheye, {0.01, -0.02, 0.03, -0.04});
  const Camera bare = example_camera(CameraModel::pinhole, {}, false);
  const auto [name, expected] = GENERATE_COPY(table<std::string, Camera>({
      {"opencv.yml", five},
      {"opencv.xml", fisheye},
      {"opencv.json", five},
      {"python.json", five},
      {"ros.yaml", rational},
      {"ros_topic.yaml", fisheye},
      {"kalibr.yaml", fisheye},
      {"basalt_kb4.json", fisheye},
      {"aslam.yaml", fisheye},
      {"nerfstudio.json", five},
      {"euroc.yaml", radtan},
      {"orbslam2.yaml", five},
      {"orbslam3.yaml", fisheye},
      {"gyroflow.json", fisheye},
      {"colmap.txt", radtan},
      {"kitti_raw.txt", five},
      {"kitti.txt", bare},
      {"matrix.txt", bare},
  }));
  CAPTURE(name);
  const std::filesystem::path file = std::filesystem::path("tests/calibration/files") / name;
  check_equal(io::read_calibration(file).cameras.at(0), expected);
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : read_file(file)) windows += c == '\n' ? "\r\n" : std::string(1, c);
  check_equal(parsed(windows), expected);
}

TEST_CASE("a bare matrix reads as people type and print it") {
  const std::string text =
      GENERATE("500.25,0,318.75\n0,501.5,241.125\n0,0,1", "500,25;0;318,75\n0;501,5;241,125\n0;0;1\n",
               "Camera matrix:\n[[500.25 0. 318.75]\n [0. 501.5 241.125]\n [0. 0. 1.]]\n",
               "K = [500.25 0 318.75; 0 501.5 241.125; 0 0 1];", "500.25 0 0\n0 501.5 0\n318.75 241.125 1",
               "500.25\t0\t318.75\t0\n0\t501.5\t241.125\t0\n0\t0\t1\t0\n0\t0\t0\t1\n");
  CAPTURE(text);
  check_equal(parsed(text), example_camera(CameraModel::pinhole, {}, false));
}

TEST_CASE("COLMAP's models map to OpenCV's coefficients") {
  const auto [line, model, distortion] = GENERATE(table<std::string, CameraModel, std::vector<double>>({
      {"SIMPLE_PINHOLE 640 480 500 320 240", CameraModel::pinhole, {}},
      {"PINHOLE 640 480 500 500 320 240", CameraModel::pinhole, {}},
      {"SIMPLE_RADIAL 640 480 500 320 240 0.1", CameraModel::opencv, {0.1, 0, 0, 0, 0}},
      {"RADIAL 640 480 500 320 240 0.1 0.2", CameraModel::opencv, {0.1, 0.2, 0, 0, 0}},
      {"FULL_OPENCV 640 480 500 500 320 240 1 2 3 4 5 6 7 8", CameraModel::opencv, {1, 2, 3, 4, 5, 6, 7, 8}},
      {"OPENCV_FISHEYE 640 480 500 500 320 240 1 2 3 4", CameraModel::fisheye, {1, 2, 3, 4}},
      {"SIMPLE_RADIAL_FISHEYE 640 480 500 320 240 0", CameraModel::fisheye, {0, 0, 0, 0}},
  }));
  const Camera camera = parsed("1 " + line);
  CHECK(camera.model == model);
  CHECK(std::vector{camera.fx, camera.fy, camera.cx, camera.cy} == std::vector{500.0, 500.0, 319.5, 239.5});
  CHECK(io::distortion_coefficients(camera) == distortion);
}

TEST_CASE("a calibration that is wrong or cannot be modelled is refused by name") {
  const std::string k = "camera_matrix: [500, 0, 320, 0, 500, 240, 0, 0, 1]\n";
  const auto [text, cause] = GENERATE_COPY(table<std::string, std::string>({
      {" \n", "is empty"},
      {"name: nothing here\n", "has no camera"},
      {"500 0 320\n0 500 240\n", "has no camera"},
      {"a: [1, 2\nb: 3\n", "not valid YAML"},
      {"{\"fx\": 500,\n", "not valid JSON"},
      {"<?xml version=\"1.0\"?>\n<opencv_storage><a b=", "not valid XML"},
      {"a: &a [*a]\n", "nested too deeply"},
      {"camera_matrix: [0, 0, 0, 0, 0, 0, 0, 0, 0]\n", "not a camera matrix"},
      {"camera_matrix: [500, 40, 320, 0, 500, 240, 0, 0, 1]\n", "skew"},
      {"fx: -500\ncx: 320\ncy: 240\n", "impossible focal"},
      {"fx: 0.8\ncx: 0.5\ncy: 0.5\n", "in pixels"},
      {"fx: .nan\ncx: 320\ncy: 240\n", "not a number"},
      {"fx: 500\n", "no principal point"},
      {k + "distortion_coefficients: [0.1, x, 0, 0]\n", "not a number"},
      {k + "dist: [0, 0, 0, 0, 0, 0, 0, 0, 0.1, 0, 0, 0]\n", "thin-prism"},
      {k + "distortion_model: fov\n", "`fov` lens model"},
      {k + "image_width: -640\nimage_height: 480\n", "impossible image size"},
      {k + "digital_lens: gopro_superview\n", "warped"},
      {"cam0:\n  camera_model: omni\n  intrinsics: [0.6, 500, 500, 320, 240]\n", "`omni` camera model"},
      {"1 FOV 640 480 500 500 320 240 0.9\n", "FOV model"},
      {"1 OPENCV 640 480 500 500 320 240\n", "takes 8"},
      {"P0: 500 0 320 0 0 500 24o 0 0 0 1 0\n", "line 1"},
  }));
  CAPTURE(text);
  CHECK_THROWS_MATCHES(parsed(text), InputError, has_message(cause));
  CHECK_THROWS_MATCHES(parsed(text), InputError, has_message("lens.txt"));
}

TEST_CASE("a calibration that is missing, a folder or binary is refused") {
  const ScratchFolder folder;
  CHECK_THROWS_MATCHES(io::read_calibration(folder / "none.yaml"), InputError, has_message("No such file"));
  CHECK_THROWS_MATCHES(io::read_calibration(folder.path()), InputError, has_message("directory"));
  CHECK_THROWS_MATCHES(io::read_calibration(folder.write("a.npz", std::string(9, '\0'))), InputError,
                       has_message("binary"));
}

TEST_CASE("a saved camera reads back exactly, here and in OpenCV") {
  Camera camera = GENERATE(example_camera(CameraModel::pinhole, {}), example_camera(CameraModel::fisheye, {}),
                           example_camera(CameraModel::opencv, {-1.0 / 3, 1e-17}),
                           example_camera(CameraModel::opencv, {1, 2, 3, 4, 5, 6, 7, 8}));
  camera.fx = 1000.0 / 3;
  const std::string text = io::format_calibration(camera);
  check_equal(parsed(text), camera);
  const cv::FileStorage storage(text, cv::FileStorage::READ | cv::FileStorage::MEMORY);
  CHECK(storage["camera_matrix"].mat().at<double>(0, 0) == camera.fx);
  CHECK(storage["distortion_coefficients"].mat().at<double>(1) == camera.distortion[1]);
}

}  // namespace lktrack::test
