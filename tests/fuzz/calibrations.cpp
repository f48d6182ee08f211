#include <algorithm>
#include <cmath>

#include "io/calibration/stereo.hpp"
#include "parsers.hpp"

namespace lktrack::fuzz {
namespace {

void as_calibration(std::string_view bytes) {
  const io::Calibration calibration = io::parse_calibration(bytes, "input");
  const Camera camera = calibration.cameras.at(0);
  const Camera again = io::parse_calibration(io::format_calibration(camera), "saved").cameras.at(0);
  expect(again.fx == camera.fx && again.cy == camera.cy && again.width == camera.width &&
             std::ranges::equal(again.distortion, camera.distortion),
         "a saved camera reads back");
  const io::ClipGeometry turned = camera.width == 0
                                      ? io::ClipGeometry{480, 640, 90}
                                      : io::ClipGeometry{2 * camera.height, 2 * camera.width, 90};
  const Camera fitted = io::fit_calibration(calibration, turned).camera;
  expect(fitted.fx > 0 && fitted.fy > 0 && std::isfinite(fitted.cx + fitted.cy), "a camera is usable");
}

void as_pair(std::string_view first, std::optional<std::string_view> second) {
  const io::FittedPair pair =
      io::fit_stereo_calibration(io::parse_stereo_calibration(first, second, "input"), {640, 480}, {});
  const auto& [rotation, translation] = pair.right.cam_from_body;
  expect(pair.right.camera.fx > 0 && norm(translation) > 0 && norm(translation) <= 3 &&
             std::abs(length(rotation) - 1) < 1e-6,
         "a pair is usable");
}

}  // namespace

int parse_as_calibrations(std::string_view bytes) {
  // Half of a file with both cameras stands for the second of two files.
  const auto as_one_file = [](std::string_view text) { as_pair(text, {}); };
  const auto as_two_files = [](std::string_view text) {
    as_pair(text, text.substr(std::min(text.find('\n', text.size() / 2), text.size())));
  };
  return accepts(as_calibration, bytes) + accepts(as_one_file, bytes) + accepts(as_two_files, bytes);
}

}  // namespace lktrack::fuzz
