// Calibrations in YAML, JSON and XML differ mostly in what they call the same few values.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/calibration/formats.hpp"
#include "io/calibration/lens.hpp"
#include "io/calibration/plain_text.hpp"

namespace lktrack::io::calibration {
namespace {

/// Kalibr's list ends with fx, fy, cx and cy. The parameters of a model that has any come before them.
Camera from_intrinsics_list(const Scope& scope, const std::vector<double>& values) {
  std::vector<std::string> notes;
  const Lens lens = named_lens(scope, notes);
  const std::size_t expected = lens == Lens::double_sphere || lens == Lens::extended_unified ? 6 : 4;
  if (values.size() != 4 && values.size() != expected) {
    const std::string model = scope.text({"cameramodel", "cameratype"});
    throw Invalid(fmt::format(
        "has {} `intrinsics`{}; lktrack takes 4, or 6 if `camera_model` is `ds` or `eucm`", values.size(),
        model.empty() ? "" : fmt::format(" for the `{}` camera model", printable(model))));
  }
  const std::span<const double> k = std::span(values).last(4);
  return {.fx = k[0], .fy = k[1], .cx = k[2], .cy = k[3]};
}

std::optional<Camera> pinhole_part(const Scope& scope) {
  const Entry& entry = scope.entry;
  const Scope here{entry};
  const Entry* named = entry.find({"cameramatrix", "k", "mtx", "intrinsicmatrix", "intrinsics"});
  if (named != nullptr && named->numbers.size() > 1) {
    if (std::optional<Camera> camera = camera_from_matrix(named->numbers)) return camera;
    if (named->key == "intrinsics" && named->numbers.size() != 9)
      return from_intrinsics_list(scope, named->numbers);
    throw Invalid(
        fmt::format("has a `{}` that is not a camera matrix [fx 0 cx; 0 fy cy; 0 0 1]", named->key));
  }
  if (const std::optional<double> fx = here.number({"fx", "flx", "mu"})) {
    const std::optional<double> cx = here.number({"cx", "ppx", "u0"}), cy = here.number({"cy", "ppy", "v0"});
    if (!cx || !cy) throw Invalid("has a focal length but no principal point (cx and cy)");
    const double centre = scope.is_nerfstudio() ? 0.5 : 0;  // nerfstudio counts pixels as COLMAP does.
    return Camera{.fx = *fx,
                  .fy = here.number({"fy", "fly", "mv"}).value_or(*fx),
                  .cx = *cx - centre,
                  .cy = *cy - centre};
  }
  // Scripts have names of their own, such as `M1` and `left_camera_matrix`; the shape tells.
  for (const Entry& child : entry.children) {
    const std::vector<double>& k = child.numbers;
    if (k.size() != 9 || k[3] != 0 || !(k[0] > 10) || mentions(child.key, {"new", "optimal", "rect", "proj"}))
      continue;
    if (std::optional<Camera> camera = camera_from_matrix(k)) return camera;
  }
  return {};
}

void read_size(const Scope& scope, Camera& camera) {
  const Entry* pair = scope.find({"calibdimension", "resolution", "res", "imagesize", "imgsize", "imageshape",
                                  "framesize", "size", "dim"});
  const Scope named = pair != nullptr && pair->find({"w", "width"}) != nullptr ? Scope{*pair} : scope;
  const std::optional<double> width = named.number({"imagewidth", "width", "w", "imgwidth", "cols"});
  const std::optional<double> height = named.number({"imageheight", "height", "h", "imgheight", "rows"});
  if (width && height) {
    if (*width != 0 || *height != 0) set_size(camera, *width, *height);
  } else if (pair != nullptr && scope.is_basalt() && pair->numbers.size() >= 2) {
    set_size(camera, pair->numbers[0], pair->numbers[1]);  // It lists every camera's.
  } else if (pair != nullptr && pair->numbers.size() == 2) {
    // Python scripts often store an image's shape, height first. The principal point is near the middle.
    const auto off_centre = [&](double w, double h) {
      return std::hypot(camera.cx / w - 0.5, camera.cy / h - 0.5);
    };
    const double a = pair->numbers[0], b = pair->numbers[1];
    const bool height_first = pair->key != "resolution" ? off_centre(b, a) < off_centre(a, b)
                                                        : off_centre(b, a) < 0.5 * off_centre(a, b);
    set_size(camera, height_first ? b : a, height_first ? a : b);
  }
}

/// Gyroflow profiles may describe a stretched or digitally warped picture.
void check_unwarped(const Scope& scope) {
  const double stretch_x = scope.number({"inputhorizontalstretch"}).value_or(1);
  const double stretch_y = scope.number({"inputverticalstretch"}).value_or(1);
  if (!scope.text({"digitallens"}).empty() || (stretch_x != stretch_y && stretch_x * stretch_y != 0)) {
    throw Invalid(
        "describes a stretched or digitally warped picture (such as SuperView), which lktrack does not "
        "model");
  }
}

/// Gyroflow uses a profile's principal point only if it is marked asymmetrical, and divides by its `crop`.
void apply_gyroflow_rules(const Scope& scope, Camera& camera) {
  if (camera.width > 0 && !scope.is_ticked({"asymmetrical"})) {
    camera.cx = (camera.width - 1) / 2.0;
    camera.cy = (camera.height - 1) / 2.0;
  }
  if (const Entry* crop = scope.find({"crop"}); crop != nullptr && crop->numbers.size() == 1) {
    camera.fx /= crop->numbers[0];
    camera.fy /= crop->numbers[0];
  }
}

std::optional<Camera> first_camera(const Scope& scope, std::vector<std::string>& notes) {
  if (scope.entry.children.empty()) return {};
  refuse_other_models(scope.entry);
  if (std::optional<Camera> camera = pinhole_part(scope)) {
    check_unwarped(scope);
    read_size(scope, *camera);
    if (scope.is_gyroflow()) apply_gyroflow_rules(scope, *camera);
    read_lens(scope, named_lens(scope, notes), *camera);
    return camera;
  }
  for (const Entry& child : scope.entry.children) {
    if (std::optional<Camera> camera = first_camera({child, &scope}, notes)) return camera;
  }
  return {};
}

}  // namespace

std::optional<Camera> camera_in_document(const Entry& root, std::vector<std::string>& notes) {
  if (std::optional<Camera> camera = camera_from_matrix(root.numbers)) return camera;
  return first_camera({root}, notes);
}

}  // namespace lktrack::io::calibration
