#include <catch2/catch.hpp>

#include "camera/bearing.hpp"
#include "core/errors.hpp"
#include "io/calibration/calibration.hpp"
#include "support/has_message.hpp"

namespace lktrack::test {
namespace {

Camera camera_in(const std::string& text) {
  return io::parse_calibration(text, "lens").cameras.at(0);
}

std::string basalt(const std::string& type, const std::string& parameters) {
  return R"({"value0": {"intrinsics": [{"camera_type": ")" + type +
         R"(", "intrinsics": {"fx": 500, "fy": 500, "cx": 320, "cy": 240)" + parameters + "}}]}}";
}

std::string nerfstudio(const std::string& model, const std::string& parameters = "") {
  return R"({"camera_model": ")" + model + R"(", "fl_x": 500, "cx": 320, "cy": 240)" + parameters + "}";
}

std::string gyroflow(const std::string& members) {
  return "{" + members + R"("camera_model": "Omni", "calib_dimension": {"w": 640, "h": 480}, "fisheye_params":
      {"camera_matrix": [[500, 0, 331], [0, 502, 228], [0, 0, 1]], "distortion_coeffs": [0.1, 0, 0, 0]}})";
}

std::string repeated(std::string_view piece, int count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

}  // namespace

TEST_CASE("double-sphere and EUCM cameras project as their papers define") {
  const std::string name =
      GENERATE("basalt_ds.json", "kalibr_ds.yaml", "basalt_eucm.json", "kalibr_eucm.yaml");
  CAPTURE(name);
  const Camera camera = io::read_calibration("tests/calibration/files/" + name).cameras.at(0);
  CHECK(std::pair(camera.width, camera.height) == std::pair(512, 512));
  for (int degrees = 0; degrees < 100; degrees += 3) {
    const double angle = to_radians(degrees);
    const double x = 1.2 * std::sin(angle), y = -1.6 * std::sin(angle), z = 2 * std::cos(angle);
    const double shifted = -0.172 * std::hypot(x, y, z) + z;
    const Vec2d offset =
        name.find("ds") != std::string::npos
            ? Vec2d{158.25 * x, 158.5 * y} / (0.593 * std::hypot(x, y, shifted) + 0.407 * shifted)
            : Vec2d{191.25 * x, 191.5 * y} / (0.629 * std::sqrt(1.042 * (x * x + y * y) + z * z) + 0.371 * z);
    Vec2d pixel;
    CHECK(project_bearing(camera, {x, y, z}, pixel));
    CHECK(norm(pixel - Vec2d{254.75, 256.875} - offset) < 0.003);
  }
}

TEST_CASE("a model without distortion is a pinhole") {
  const Camera camera = camera_in(
      GENERATE(basalt("ds", R"(, "xi": 0, "alpha": 0)"), basalt("eucm", R"(, "alpha": 0, "beta": 1)"),
               std::string("model: Inverse Brown Conrady\nfx: 500\nppx: 320\nppy: 240\ncoeffs: [0, 0]\n")));
  CHECK(camera.model == CameraModel::pinhole);
  CHECK(camera.fx == 500);
}

TEST_CASE("other camera models are refused by name in every format") {
  const std::string k = "camera_matrix: [500, 0, 320, 0, 500, 240, 0, 0, 1]\n",
                    f = "fx: 500\ncx: 320\ncy: 240\n";
  const auto [text, cause] = GENERATE_COPY(table<std::string, std::string>({
      {basalt("ucm", R"(, "alpha": 0.6)"), "`ucm`"},
      {basalt("fov", R"(, "w": 0.9)"), "`fov`"},
      {basalt("fisheye624", R"(, "k1": 0.1)"), "`fisheye624`"},
      {basalt("novel", ""), "`novel`"},
      {basalt("ds", R"(, "alpha": 0.6)"), "lacks the `xi`"},
      {basalt("ds", R"(, "xi": 0, "alpha": 1.6)"), "impossible double-sphere"},
      {basalt("eucm", R"(, "alpha": 0.6, "beta": 0)"), "impossible EUCM"},
      {basalt("eucm", R"(, "alpha": 1, "beta": 400)"), "cannot follow"},
      {nerfstudio("EQUIRECTANGULAR"), "`equirectangular`"},
      {nerfstudio("VR180_L"), "`vr180l`"},
      {nerfstudio("NOVEL"), "`novel`"},
      {nerfstudio("OPENCV", R"(, "k4": 0.1, "p1": 0)"), "eighth-order"},
      {nerfstudio("OPENCV_FISHEYE", R"(, "k1": 0.1, "p1": 0.01)"), "`p1`"},
      {gyroflow(R"("distortion_model": "poly5",)"), "`poly5`"},
      {gyroflow(R"("distortion_model": "insta360",)"), "`insta360`"},
      {"cam0:\n  camera_model: novel\n  intrinsics: [0.9, 500, 500, 320, 240]\n", "`novel`"},
      {"camera_model: ds\nintrinsics: [0, 0.5, 500, 500, 320, 240]\nD: [0.1, 0]\n", "only `xi` and `alpha`"},
      {"model_type: MEI\nprojection_parameters: {gamma1: 900, u0: 320, v0: 240}\n", "`mei`"},
      {"Camera:\n  model: equirectangular\n  cols: 1920\n", "`equirectangular`"},
      {k + "xi: 1.2\nD: [0.1, 0, 0, 0]\n", "omnidir"},
      {"<opencv_storage><K>500 0 320 0 500 240 0 0 1</K><xi>1.2</xi></opencv_storage>", "omnidir"},
      {k + "distortion_model: equisolid\n", "`equisolid`"},
      {k + "distortion_model: radial_division\n", "`radialdivision`"},
      {k + "distortion: {type: fov, parameters: [0.9]}\n", "`fov`"},
      {k + "distortion: {omega: 0.9}\n", "`omega`"},
      {f + "model: inverse_brown_conrady\ncoeffs: [0.1, 0, 0, 0, 0]\n", "inverse Brown"},
      {f + "xi: -0.2\nalpha: 0.6\n", "`ds`"},
      {f + "alpha: 0.6\nbeta: 1.1\n", "`eucm`"},
      {f + "k1: 0.1\nk4: 0.01\n", "as a fisheye does"},
      {f + "s1: 0.01\n", "thin-prism"},
  }));
  CAPTURE(text);
  CHECK_THROWS_MATCHES(camera_in(text), InputError, has_message(cause));
}

TEST_CASE("a name that may be a product's is read with a warning") {
  const auto notes = [](const std::string& lines) {
    return io::fit_calibration(io::parse_calibration("fx: 500\ncx: 320\ncy: 240\n" + lines, "lens"),
                               {640, 480})
        .notes;
  };
  CHECK_THAT(notes("camera_model: C920\n").at(0), Catch::Contains("lens names the model `c920`"));
  CHECK_THAT(notes("distortion_model: 4\n").at(0), Catch::Contains("the model `4`"));
  CHECK(notes("camera_model: C920\ndistortion_model: plumb_bob\n").empty());
  CHECK(notes("Camera.type: PinHole\nalpha: 0.5\n").empty());
}

TEST_CASE("separate radial and tangential coefficients come in OpenCV's order") {
  const Camera camera =
      camera_in("fx: 500\ncx: 320\ncy: 240\nRadialDistortion: [1, 2, 5]\nTangentialDistortion: [3, 4]\n");
  CHECK(io::distortion_coefficients(camera) == std::vector<double>{1, 2, 3, 4, 5});
}

TEST_CASE("a Gyroflow profile is centred unless it is asymmetrical") {
  const auto [members, expected] = GENERATE(table<std::string, std::vector<double>>({
      {"", {500, 502, 319.5, 239.5}},
      {R"("asymmetrical": false, "crop": null,)", {500, 502, 319.5, 239.5}},
      {R"("asymmetrical": true,)", {500, 502, 331, 228}},
      {R"("crop": 0.5,)", {1000, 1004, 319.5, 239.5}},
  }));
  const Camera camera = camera_in(gyroflow(members));
  CHECK(camera.model == CameraModel::fisheye);
  CHECK(std::vector{camera.fx, camera.fy, camera.cx, camera.cy} == expected);
}

TEST_CASE("a calibration with too many values is refused before it is built", "[slow]") {
  CHECK_THROWS_MATCHES(camera_in("a: [" + repeated("1,", 500'000) + "1]"), InputError,
                       has_message("500,000"));
  CHECK_THROWS_MATCHES(camera_in(repeated("- ", 500'001)), InputError, has_message("500,000"));
  CHECK_THROWS_MATCHES(camera_in("{\"a\": [" + repeated("1,", 1'000'000) + "1]}"), InputError,
                       has_message("million"));
  CHECK_THROWS_MATCHES(camera_in(repeated("1 ", 1'000'001)), InputError, has_message("million"));
  CHECK(camera_in(nerfstudio("OPENCV", ", \"frames\": [" + repeated("{\"a\": 1},", 50'000) + "{}]")).fx ==
        500);
}

}  // namespace lktrack::test
