#include "io/calibration/stereo.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "io/calibration/formats.hpp"
#include "io/calibration/plain_text.hpp"

namespace lktrack::io {
namespace {

std::vector<StereoPair> pairs_in_texts(std::string_view first, std::optional<std::string_view> second,
                                       std::vector<std::string>& notes) {
  using namespace calibration;
  const bool are_documents =
      cameras_in_lines(first).empty() && (!second || cameras_in_lines(*second).empty());
  if (!second) {
    if (std::vector<StereoPair> pairs = kitti_pairs(first); !pairs.empty()) return pairs;
  }
  if (are_documents) {
    const Entry other = second ? parse_document(*second) : Entry();
    if (const auto pair = pair_in_documents(parse_document(first), second ? &other : nullptr, notes))
      return {*pair};
  }
  const Camera left = cameras_in_text(first, notes).front();
  return {{left, second ? cameras_in_text(*second, notes).front() : left, {}}};
}

/// Of two files, names the one that cannot be parsed.
std::string parsable_text(const std::filesystem::path& file) try {
  std::string text = read_plain_text(file, max_calibration_bytes);
  if (calibration::cameras_in_lines(text).empty()) calibration::parse_document(text);
  return text;
} catch (const calibration::Invalid& error) {
  throw InputError(fmt::format("the calibration {} {}", file.string(), error.what()));
}

/// Encoders drop an odd last row or column, which leaves all other pixels where they were.
Camera without_odd_edge(Camera camera, const ClipGeometry& clip) {
  if (camera.width / 2 * 2 == clip.width) camera.width = clip.width;
  if (camera.height / 2 * 2 == clip.height) camera.height = clip.height;
  return camera;
}

SE3d mount_in_metres(const StereoPair& pair, const std::string& name, std::optional<double> baseline) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("the calibration {} {}", name, cause));
  };
  if (!pair.right_from_left) {
    if (!baseline) {
      throw refusal(
          "does not say where the right camera is; give a file with both cameras, the second one's as "
          "--right-camera, or for a rectified pair --baseline METRES");
    }
    if (pair.left.model != CameraModel::pinhole || pair.right.model != CameraModel::pinhole) {
      throw refusal(
          "has lens distortion, which a rectified pair has not; with --baseline, give the camera of the "
          "rectified pictures");
    }
    return rectified_mount(*baseline);
  }
  constexpr double shortest = 1e-4, longest = 3;
  const double length = norm(pair.right_from_left->translation);
  if (!(length >= shortest && length < 1e8))
    throw refusal("puts both cameras in one place; give each its own calibration");
  // OpenCV measures in the unit of the chessboard's squares, and no file says which that was.
  if (!baseline && length > longest) {
    throw refusal(fmt::format(
        "has a baseline of {:g}, which does not look like metres; add --baseline METRES", length));
  }
  return {pair.right_from_left->rotation,
          pair.right_from_left->translation * (baseline.value_or(length) / length)};
}

}  // namespace

StereoCalibration parse_stereo_calibration(std::string_view first, std::optional<std::string_view> second,
                                           const std::string& name) try {
  StereoCalibration result{name, {}};
  result.pairs = pairs_in_texts(first, second, result.notes);
  for (std::string& note : result.notes) note = fmt::format("the calibration {} {}", name, note);
  for (const StereoPair& pair : result.pairs) {
    calibration::check_values(pair.left);
    calibration::check_values(pair.right);
  }
  return result;
} catch (const calibration::Invalid& error) {
  throw InputError(fmt::format("the calibration {} {}", name, error.what()));
}

StereoCalibration read_stereo_calibration(const std::filesystem::path& first,
                                          const std::filesystem::path& second) {
  if (second.empty())
    return parse_stereo_calibration(read_plain_text(first, max_calibration_bytes), {}, first.string());
  return parse_stereo_calibration(parsable_text(first), parsable_text(second),
                                  fmt::format("{} with {}", first.string(), second.string()));
}

FittedPair fit_stereo_calibration(const StereoCalibration& calibration, const ClipGeometry& clip,
                                  std::optional<double> baseline) {
  const auto is_exact = [&](const StereoPair& pair) {
    return without_odd_edge(pair.left, clip).width == clip.width;
  };
  const auto exact = std::ranges::find_if(calibration.pairs, is_exact);
  const StereoPair& pair = exact != calibration.pairs.end() ? *exact : calibration.pairs.back();
  if (clip.rotation != 0 || clip.mirrored) {
    throw InputError(
        fmt::format("the clips are stored turned or mirrored, so it is unclear which way the baseline of {} "
                    "runs; save them as they were calibrated, without the rotation tag",
                    calibration.name));
  }
  const SE3d mount = mount_in_metres(pair, calibration.name, baseline);
  FittedPair fitted{{}, {{}, mount}, {}};
  for (const auto& [given, camera] :
       {std::pair(&pair.left, &fitted.left), {&pair.right, &fitted.right.camera}}) {
    const FittedCamera one =
        fit_calibration({calibration.name, {without_odd_edge(*given, clip)}, calibration.notes}, clip);
    *camera = one.camera;
    for (const std::string& note : one.notes) {
      if (std::ranges::count(fitted.notes, note) == 0) fitted.notes.push_back(note);
    }
  }
  return fitted;
}

}  // namespace lktrack::io
