#include <algorithm>
#include <cmath>

#include "io/calibration/calibration.hpp"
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

}  // namespace

int parse_as_calibrations(std::string_view bytes) {
  return accepts(as_calibration, bytes);
}

}  // namespace lktrack::fuzz
