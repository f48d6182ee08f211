#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/errors.hpp"
#include "io/calibration/calibration.hpp"

namespace lktrack::io {
namespace {

/// The tangential coefficients (p2, p1) turn and mirror as a vector (x, y) does.
Camera turned_upright(Camera camera, const ClipGeometry& clip) {
  const bool tangential = camera.model == CameraModel::opencv;
  double &p1 = camera.distortion[2], &p2 = camera.distortion[3];
  const auto mirror = [&] {
    camera.cx = camera.width - 1 - camera.cx;
    if (tangential) p2 = 0 - p2;
  };
  if (clip.mirrored) mirror();
  for (int turn = 0; turn < clip.rotation; turn += 90) {  // A quarter turn is a transposition, then a mirror.
    std::swap(camera.width, camera.height);
    std::swap(camera.fx, camera.fy);
    std::swap(camera.cx, camera.cy);
    if (tangential) std::swap(p1, p2);
    mirror();
  }
  return camera;
}

/// Within the rounding of the smaller picture's sides to even numbers.
bool same_shape(const Camera& camera, double width, double height) {
  const double mismatch = std::abs(camera.width * height - camera.height * width);
  return mismatch <= std::max({width, height, 1.0 * camera.width, 1.0 * camera.height});
}

std::optional<Camera> scaled_to(Camera camera, const ClipGeometry& clip) {
  if (camera.width == clip.width && camera.height == clip.height) return camera;
  if (!same_shape(camera, clip.width, clip.height) &&
      !same_shape(camera, clip.width * clip.pixel_aspect, clip.height))
    return {};
  // Scaling keeps the picture's edges in place, and they lie half a pixel outside the first centre.
  const double x = 1.0 * clip.width / camera.width, y = 1.0 * clip.height / camera.height;
  camera.fx *= x;
  camera.fy *= y;
  camera.cx = (camera.cx + 0.5) * x - 0.5;
  camera.cy = (camera.cy + 0.5) * y - 0.5;
  camera.width = clip.width;
  camera.height = clip.height;
  return camera;
}

double distance_from_centre(const Camera& camera) {
  return std::max(std::abs((camera.cx + 0.5) / camera.width - 0.5),
                  std::abs((camera.cy + 0.5) / camera.height - 0.5));
}

std::string turn_note(const Calibration& calibration, const ClipGeometry& clip) {
  return fmt::format("turned the calibration {} by {} degrees, as the clip is", calibration.name,
                     clip.rotation);
}

/// Where the file gives no size, the principal point is the only evidence of it.
FittedCamera fit_without_size(const Calibration& calibration, const ClipGeometry& clip) {
  constexpr double suspicious = 0.08, impossible = 0.2;
  Camera camera = calibration.cameras.front();
  camera.width = clip.width;
  camera.height = clip.height;
  FittedCamera fitted{camera, {}};
  if (clip.rotation % 180 != 0) {
    std::swap(camera.width, camera.height);
    if (distance_from_centre(camera) < distance_from_centre(fitted.camera)) {
      fitted = {turned_upright(camera, clip), {turn_note(calibration, clip)}};
    }
  }
  const std::string doubt = fmt::format(
      "the calibration {} gives no size, and its principal point suggests about {:.0f}x{:.0f}, but the clip "
      "is {}x{}",
      calibration.name, 2 * camera.cx, 2 * camera.cy, clip.width, clip.height);
  if (distance_from_centre(fitted.camera) > impossible) {
    throw InputError(doubt + "; give it as YAML with fx, fy, cx, cy, width and height");
  }
  if (distance_from_centre(fitted.camera) > suspicious) fitted.notes.push_back(doubt);
  return fitted;
}

FittedCamera fit_with_size(const Calibration& calibration, const ClipGeometry& clip) {
  const Camera& first = calibration.cameras.front();
  for (const Camera& camera : calibration.cameras) {
    for (const bool turn : {false, true}) {
      if (camera.width == 0 || (turn && clip.rotation % 180 == 0)) continue;
      const Camera upright = turn ? turned_upright(camera, clip) : camera;
      const std::optional<Camera> scaled = scaled_to(upright, clip);
      if (!scaled) continue;
      FittedCamera fitted{*scaled, {}};
      if (turn) fitted.notes.push_back(turn_note(calibration, clip));
      if (upright.width != clip.width || upright.height != clip.height) {
        fitted.notes.push_back(fmt::format(
            "scaled the calibration {} from {}x{} to {}x{}, which is right unless the clip is a crop",
            calibration.name, upright.width, upright.height, clip.width, clip.height));
      }
      return fitted;
    }
  }
  throw InputError(
      fmt::format("the calibration {} is for {}x{} but the clip is {}x{}, another shape; calibrate in the "
                  "clip's mode, or leave out --camera",
                  calibration.name, first.width, first.height, clip.width, clip.height));
}

}  // namespace

FittedCamera fit_calibration(const Calibration& calibration, const ClipGeometry& clip) {
  const bool has_size = calibration.cameras.at(0).width != 0;
  FittedCamera fitted = has_size ? fit_with_size(calibration, clip) : fit_without_size(calibration, clip);
  fitted.notes.insert(fitted.notes.begin(), calibration.notes.begin(), calibration.notes.end());
  return fitted;
}

}  // namespace lktrack::io
