#include "io/calibration/calibration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/errors.hpp"
#include "io/calibration/formats.hpp"
#include "io/calibration/plain_text.hpp"

namespace lktrack::io {
namespace calibration {
namespace {

/// From its first character on that is neither a byte-order mark nor blank.
std::string_view content_of(std::string_view& text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) throw Invalid("is empty");
  return text.substr(start);
}

}  // namespace

std::vector<Camera> cameras_in_lines(std::string_view text) {
  const char opening = content_of(text)[0];
  if (opening != '{') check_length(text);
  if (opening == '{' || opening == '<') return {};
  for (const auto reader : {colmap_cameras, kitti_cameras, bare_matrix_cameras}) {
    if (std::vector<Camera> cameras = reader(text); !cameras.empty()) return cameras;
  }
  return {};
}

Entry parse_document(std::string_view text) {
  const std::string_view content = content_of(text);
  return content[0] == '{' ? parse_json(text) : content[0] == '<' ? parse_xml(content) : parse_yaml(text);
}

std::vector<Camera> cameras_in_text(std::string_view text, std::vector<std::string>& notes) {
  if (std::vector<Camera> cameras = cameras_in_lines(text); !cameras.empty()) return cameras;
  const Entry root = parse_document(text);
  if (const std::optional<Camera> camera = camera_in_document(root, notes)) return {*camera};
  throw Invalid(
      "has no camera: expected OpenCV, ROS, Kalibr, Basalt, EuRoC, KITTI, COLMAP, ORB-SLAM, nerfstudio or "
      "Gyroflow values, or the nine numbers of a K matrix");
}

void check_values(const Camera& camera) {
  constexpr double largest = 1e8;
  if (!(camera.fx > 0 && camera.fy > 0 && camera.fx < largest && camera.fy < largest)) {
    throw Invalid(fmt::format("has the impossible focal lengths {} and {}; is the camera calibrated?",
                              camera.fx, camera.fy));
  }
  if (camera.fx < 4 || camera.fy < 4) {
    throw Invalid(fmt::format("has a focal length of {}; give it in pixels", std::min(camera.fx, camera.fy)));
  }
  const auto in_range = [](double value) { return std::abs(value) < largest; };
  if (!in_range(camera.cx) || !in_range(camera.cy) || !std::ranges::all_of(camera.distortion, in_range)) {
    throw Invalid("has an impossible principal point or distortion coefficient");
  }
}

}  // namespace calibration

namespace {

/// OpenCV reads a number without a point or an exponent as a 32-bit integer, which is fine for these.
std::string opencv_matrix(std::string_view name, std::size_t rows, const std::vector<double>& values) {
  return fmt::format("{}: !!opencv-matrix\n   rows: {}\n   cols: {}\n   dt: d\n   data: [ {} ]\n", name, rows,
                     values.size() / rows, fmt::join(values, ", "));
}

}  // namespace

Calibration parse_calibration(std::string_view text, const std::string& name) {
  try {
    Calibration result{name, {}};
    result.cameras = calibration::cameras_in_text(text, result.notes);
    for (std::string& note : result.notes) note = fmt::format("the calibration {} {}", name, note);
    std::ranges::for_each(result.cameras, calibration::check_values);
    return result;
  } catch (const calibration::Invalid& error) {
    throw InputError(fmt::format("the calibration {} {}", name, error.what()));
  }
}

Calibration read_calibration(const std::filesystem::path& file) {
  return parse_calibration(read_plain_text(file, max_calibration_bytes), file.string());
}

std::vector<double> distortion_coefficients(const Camera& camera) {
  const double* k = camera.distortion;
  if (camera.model == CameraModel::pinhole || is_spherical(camera)) return {};
  const bool rational = k[5] != 0 || k[6] != 0 || k[7] != 0;
  return {k, k + (camera.model == CameraModel::fisheye ? 4 : rational ? 8 : 5)};
}

std::string format_calibration(const Camera& camera) {
  std::vector<double> coefficients = distortion_coefficients(camera);
  if (coefficients.empty()) coefficients.resize(5);
  const char* lens = camera.model == CameraModel::fisheye ? "equidistant"
                     : coefficients.size() == 8           ? "rational_polynomial"
                                                          : "plumb_bob";
  return fmt::format(
      "%YAML:1.0\n---\nimage_width: {}\nimage_height: {}\n{}distortion_model: {}\n{}", camera.width,
      camera.height,
      opencv_matrix("camera_matrix", 3, {camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1}), lens,
      opencv_matrix("distortion_coefficients", 1, coefficients));
}

}  // namespace lktrack::io
