// Calibrations that are lines of numbers: COLMAP, KITTI and a bare matrix.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/calibration/formats.hpp"
#include "io/calibration/plain_text.hpp"
#include "io/calibration/scope.hpp"

namespace lktrack::io::calibration {
namespace {

std::vector<double> numbers_in(std::span<const std::string_view> words, std::size_t line) {
  std::vector<double> numbers;
  for (const std::string_view word : words) {
    const std::optional<double> number = parse_number(word);
    if (!number)
      throw Invalid(fmt::format("has `{}` on line {}, which is not a number", printable(word), line));
    numbers.push_back(*number);
  }
  return numbers;
}

struct ColmapModel {
  std::string_view name;
  std::size_t focal_lengths;
  std::size_t coefficients;
};

constexpr ColmapModel colmap_models[] = {
    {"simplepinhole", 1, 0}, {"pinhole", 2, 0},       {"simpleradial", 1, 1},
    {"radial", 1, 2},        {"opencv", 2, 4},        {"fullopencv", 2, 8},
    {"opencvfisheye", 2, 4}, {"radialfisheye", 1, 2}, {"simpleradialfisheye", 1, 1}};

/// `values` are the size, the focal lengths, the principal point and the coefficients.
Camera colmap_camera(std::string_view name, std::span<const double> values) {
  const auto* model = std::ranges::find(colmap_models, simplified(name), &ColmapModel::name);
  if (model == std::end(colmap_models)) {
    throw Invalid(fmt::format("uses COLMAP's {} model, which lktrack lacks; use OPENCV or OPENCV_FISHEYE",
                              printable(name)));
  }
  const std::size_t centre = 2 + model->focal_lengths, expected = centre + 2 + model->coefficients;
  if (values.size() != expected) {
    throw Invalid(fmt::format("has {} parameters for {}, which takes {}", values.size() - 2, printable(name),
                              expected - 2));
  }
  // COLMAP puts the centre of the first pixel at (0.5, 0.5).
  Camera camera{
      .fx = values[2], .fy = values[centre - 1], .cx = values[centre] - 0.5, .cy = values[centre + 1] - 0.5};
  set_size(camera, values[0], values[1]);
  set_distortion(camera, values.subspan(centre + 2), model->name.ends_with("fisheye"));
  return camera;
}

/// The numbers of all lines that hold nothing else; titles and comments are passed over.
std::vector<double> bare_numbers(std::string_view text) {
  std::vector<double> numbers;
  for (std::string_view line : split_lines(text)) {
    line = line.substr(0, line.find('#'));
    if (const std::size_t equals = line.find('='); equals != std::string_view::npos)
      line.remove_prefix(equals + 1);
    const std::vector<std::string_view> words = split_words(line, " \t,;|[]()\"'");
    if (!std::ranges::all_of(words, [](std::string_view word) { return parse_number(word).has_value(); }))
      continue;
    for (const std::string_view word : words) numbers.push_back(parse_number(word).value_or(0));
  }
  return numbers;
}

using KittiRows = std::map<std::string, std::vector<double>>;

/// Those of the left cameras, and `with_right` of the others too.
KittiRows kitti_rows(std::string_view text, bool with_right) {
  KittiRows rows;
  std::size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    const std::vector<std::string_view> words = split_words(line, " \t");
    if (words.size() < 3 || !words[0].ends_with(':') || !parse_number(words[1])) continue;
    const std::string key = simplified(words[0]);
    const bool is_right = key == "p1" || key == "p3" || key.ends_with("01");
    if (key == "p0" || key == "p2" || key.ends_with("00") || (with_right && is_right))
      rows.emplace(key, numbers_in(std::span(words).subspan(1), number));
  }
  return rows;
}

Camera kitti_camera(KittiRows& rows, const std::string& matrix, const std::string& size,
                    const std::string& distortion) {
  std::optional<Camera> camera = camera_from_matrix(rows[matrix]);
  if (!camera) throw Invalid(fmt::format("has a `{}` that is not a camera matrix", matrix));
  if (rows[size].size() == 2) set_size(*camera, rows[size][0], rows[size][1]);
  set_distortion(*camera, rows[distortion], false);
  return *camera;
}

/// Some copies of calib.txt have lost their labels.
KittiRows unlabelled_projections(std::string_view text) {
  if (text.find_first_of("{<") != std::string_view::npos) return {};
  const std::vector<double> numbers = bare_numbers(text);
  if (numbers.size() < 24 || numbers.size() % 12 != 0) return {};
  const std::vector left(numbers.begin(), numbers.begin() + 12),
      right(numbers.begin() + 12, numbers.begin() + 24);
  if (!camera_from_matrix(left) || !camera_from_matrix(right)) return {};
  return {{"p0", left}, {"p1", right}};
}

}  // namespace

std::vector<Camera> colmap_cameras(std::string_view text) {
  std::size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    const std::vector<std::string_view> words = split_words(line, " \t");
    if (words.size() < 5 || !parse_number(words[0]) || !parse_number(words[2]) || words[1][0] < 'A') continue;
    if (simplified(words[1]).size() < 3 || words[1].find_first_of(":[") != std::string_view::npos) continue;
    return {colmap_camera(words[1], numbers_in(std::span(words).subspan(2), number))};
  }
  return {};
}

std::vector<Camera> kitti_cameras(std::string_view text) {
  KittiRows rows = kitti_rows(text, false);
  std::vector<Camera> cameras;
  const auto add = [&](const std::string& matrix, const std::string& size, const std::string& distortion) {
    if (rows.contains(matrix)) cameras.push_back(kitti_camera(rows, matrix, size, distortion));
  };
  add("k00", "s00", "d00");
  add("prect00", "srect00", "");
  if (cameras.empty()) add(rows.contains("p0") ? "p0" : "p2", "", "");
  return cameras;
}

std::vector<StereoPair> kitti_pairs(std::string_view text) {
  KittiRows rows = kitti_rows(text, true);
  if (rows.empty()) rows = unlabelled_projections(text);
  std::vector<StereoPair> pairs;
  if (rows.contains("k00") && rows.contains("k01")) {
    pairs.push_back(
        {kitti_camera(rows, "k00", "s00", "d00"), kitti_camera(rows, "k01", "s01", "d01"),
         pose_from_parts(rows["r01"], rows["t01"]) * inverse(pose_from_parts(rows["r00"], rows["t00"]))});
  }
  const auto add_rectified = [&](const std::string& left, const std::string& right) {
    if (!rows.contains(left) || !rows.contains(right)) return;
    pairs.push_back({kitti_camera(rows, left, "srect00", ""), kitti_camera(rows, right, "srect01", ""),
                     SE3d{{}, projection_offset(rows[right]) - projection_offset(rows[left])}});
  };
  add_rectified("prect00", "prect01");
  if (pairs.empty()) add_rectified("p0", "p1");
  if (pairs.empty()) add_rectified("p2", "p3");
  return pairs;
}

std::vector<Camera> bare_matrix_cameras(std::string_view text) {
  if (text.find_first_of("{<") != std::string_view::npos) return {};
  // A line that begins with a key belongs to a document, whose matrix may have distortion beside it.
  for (const std::string_view line : split_lines(text)) {
    const std::string_view content = line.substr(0, line.find('#'));
    const std::size_t colon = content.find(':');
    if (colon == std::string_view::npos) continue;
    const std::string key = simplified(content.substr(0, colon));
    if (mentions(key, {"dist"}) || is_one_of(key, {"xi", "k1"}) ||
        content.find('[', colon) != std::string_view::npos)
      return {};
  }
  std::string decimal_points(text);
  std::ranges::replace(decimal_points, ',', '.');
  // Only one reading of the commas can give zeros and a one in the right places.
  for (const std::string_view reading : {text, std::string_view(decimal_points)}) {
    if (const std::optional<Camera> camera = camera_from_matrix(bare_numbers(reading))) return {*camera};
  }
  return {};
}

}  // namespace lktrack::io::calibration
