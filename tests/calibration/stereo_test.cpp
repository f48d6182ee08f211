#include "io/calibration/stereo.hpp"

#include <catch2/catch.hpp>

#include "core/errors.hpp"
#include "math/rotation.hpp"
#include "support/has_message.hpp"
#include "support/scratch_folder.hpp"

namespace lktrack::test {
namespace {

io::FittedPair fitted_pair(std::string_view first, std::optional<std::string_view> second = {},
                           std::optional<double> baseline = {}, io::ClipGeometry clip = {640, 480}) {
  return io::fit_stereo_calibration(io::parse_stereo_calibration(first, second, "pair.txt"), clip, baseline);
}

/// The files in tests/calibration/pairs all describe this pair.
void check_example_pair(const io::FittedPair& pair) {
  CHECK(std::vector{pair.left.fx, pair.left.cy, pair.left.distortion[0]} ==
        std::vector<double>{500, 241, -0.25});
  const Camera& right = pair.right.camera;
  CHECK(std::vector{right.fx, right.cy, right.distortion[0]} == std::vector<double>{510, 238, -0.2});
  CHECK(norm(centre_of(pair.right.cam_from_body) - Vec3d{0.125, 0, 0}) < 1e-9);
  CHECK(norm(rotate_unit(pair.right.cam_from_body.rotation, Vec3d{0, 0, 1}) - Vec3d{0.28, 0, 0.96}) < 1e-9);
}

void check_rectified_pair(const io::FittedPair& pair) {
  CHECK(std::vector{pair.left.fy, pair.right.camera.fy} == std::vector{450.0, 450.0});
  CHECK(norm(pair.right.cam_from_body * Vec3d{0.125, 0, 1} - Vec3d{0, 0, 1}) < 1e-9);
  CHECK(pair.notes.empty());
}

std::string replaced_in(std::string text, std::string_view old, std::string_view by) {
  return text.replace(text.find(old), old.size(), by);
}

const std::string left_lens =
    "intrinsics: [500, 501, 318, 241]\ndistortion_coefficients: [-0.25, 0.125, 0, 0]\n";
const std::string right_lens =
    "intrinsics: [510, 511, 322, 238]\ndistortion_coefficients: [-0.2, 0.1, 0, 0]\n";

}  // namespace

TEST_CASE("each program's file of a pair gives the same pair") {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator("tests/calibration/pairs")) {
    CAPTURE(entry.path());
    check_example_pair(fitted_pair(read_file(entry.path())));
    ++files;
  }
  CHECK(files == 5);
}

TEST_CASE("a pair can come in two files") {
  SECTION("EuRoC, whose body is neither camera") {
    check_example_pair(
        fitted_pair(left_lens + "T_BS: {data: [0,-1,0,1, 1,0,0,2, 0,0,1,3, 0,0,0,1]}",
                    right_lens + "T_BS: {data: [0,-1,0,1, 0.96,0,-0.28,2.125, 0.28,0,0.96,3, 0,0,0,1]}"));
  }
  SECTION("ROS") {
    check_example_pair(
        fitted_pair(left_lens + "rectification_matrix: [1,0,0, 0,1,0, 0,0,1]\nprojection_matrix: "
                                "[450,0,300,0, 0,450,200,0, 0,0,1,0]",
                    right_lens + "rectification_matrix: [0.96,0,-0.28, 0,1,0, 0.28,0,0.96]\n"
                                 "projection_matrix: [450,0,300,-56.25, 0,450,200,0, 0,0,1,0]"));
  }
  SECTION("OpenCV's intrinsics and extrinsics") {
    const std::string both = read_file("tests/calibration/pairs/opencv.yml");
    check_example_pair(fitted_pair(both.substr(0, both.find("R:")), both.substr(both.find("R:"))));
  }
}

TEST_CASE("a rectified pair comes from its projections, or from one camera and a baseline") {
  const io::ClipGeometry clip{600, 400};
  const std::string left = "450 0 300 0 0 450 200 0 0 0 1 0\n",
                    right = "450 0 300 -56.25 0 450 200 0 0 0 1 0\n";
  const std::string lens = "Camera.fx: 450\nCamera.fy: 450\nCamera.cx: 300\nCamera.cy: 200\n";
  const std::vector<std::string> texts = {"P0: " + left + "P1: " + right, "P2: " + left + "P3: " + right,
                                          left + right, lens + "Camera.bf: 56.25",
                                          read_file("tests/calibration/pairs/kitti_raw.txt")};
  for (const std::string& text : texts) {
    CAPTURE(text);
    check_rectified_pair(fitted_pair(text, {}, {}, clip));
  }
  check_rectified_pair(fitted_pair(lens, {}, 0.125, clip));
}

TEST_CASE("a pair whose scale would be a guess is refused") {
  const std::string good = read_file("tests/calibration/pairs/opencv.yml");
  const std::string in_millimetres = replaced_in(good, "-0.12, 0, 0.035", "-120, 0, 35");
  check_example_pair(fitted_pair(in_millimetres, {}, 0.125));
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {in_millimetres, "pair.txt has a baseline of 125, which does not look like metres"},
           {replaced_in(good, "-0.12, 0, 0.035", "0, 0, 0"), "both cameras in one place"},
           {replaced_in(good, "0.96", "0.5"), "not a rotation"},
           {replaced_in(good, "0.035", "far"), "not a rotation and three numbers"},
           {left_lens, "does not say where the right camera is"}}) {
    CHECK_THROWS_MATCHES(fitted_pair(text), InputError, has_message(cause));
  }
  CHECK_THROWS_MATCHES(fitted_pair(left_lens, {}, 0.1), InputError, has_message("has lens distortion"));
  CHECK_THROWS_MATCHES(fitted_pair(good, {}, {}, {480, 640, 90}), InputError, has_message("stored turned"));
}

}  // namespace lktrack::test
