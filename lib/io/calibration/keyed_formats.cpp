// Calibrations in YAML, JSON and XML differ mostly in what they call the same few values.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/calibration/formats.hpp"
#include "io/calibration/plain_text.hpp"

namespace lktrack::io::calibration {
namespace {

using Keys = std::initializer_list<std::string_view>;

bool mentions(std::string_view text, Keys words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

/// The map that holds a camera's focal length, and the maps around it.
struct Scope {
  const Entry& entry;
  const Scope* outer = nullptr;

  /// ORB-SLAM writes `Camera.fx` or `Camera1.fx` for `fx`.
  const Entry* find(Keys keys) const {
    for (const std::string_view key : keys) {
      const std::string plain(key);
      if (const Entry* found = entry.find({key, "camera1" + plain, "camera" + plain})) return found;
    }
    return outer != nullptr ? outer->find(keys) : nullptr;
  }

  std::optional<double> number(Keys keys) const {
    const Entry* found = find(keys);
    if (found == nullptr) return {};
    if (found->numbers.size() != 1)
      throw Invalid(fmt::format("has a value for `{}` that is not a number", found->key));
    return found->numbers[0];
  }

  std::string text(Keys keys) const {
    const Entry* found = find(keys);
    return found != nullptr ? found->text : "";
  }
};

std::optional<Camera> pinhole_part(const Entry& entry) {
  const Scope here{entry};
  const Entry* named = entry.find({"cameramatrix", "k", "mtx", "intrinsicmatrix", "intrinsics"});
  if (named != nullptr && named->key == "intrinsics" && named->numbers.size() == 4) {
    const std::vector<double>& values = named->numbers;
    return Camera{.fx = values[0], .fy = values[1], .cx = values[2], .cy = values[3]};
  }
  if (named != nullptr && named->numbers.size() > 1) {
    if (std::optional<Camera> camera = camera_from_matrix(named->numbers)) return camera;
    const std::string model = here.text({"cameramodel"});
    if (named->key == "intrinsics" && !model.empty() && model != "pinhole") {
      throw Invalid(
          fmt::format("uses the `{}` camera model; lktrack takes pinhole cameras, with radial-tangential or "
                      "equidistant distortion",
                      printable(model)));
    }
    throw Invalid(
        fmt::format("has a `{}` that is not a camera matrix [fx 0 cx; 0 fy cy; 0 0 1]", named->key));
  }
  if (const std::optional<double> fx = here.number({"fx", "flx", "mu"})) {
    const std::optional<double> cx = here.number({"cx", "ppx", "u0"}), cy = here.number({"cy", "ppy", "v0"});
    if (!cx || !cy) throw Invalid("has a focal length but no principal point (cx and cy)");
    const double centre =
        entry.find({"flx"}) != nullptr ? 0.5 : 0;  // nerfstudio counts pixels as COLMAP does.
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

bool is_fisheye(const Scope& scope) {
  const std::string lens = scope.text({"distortionmodel", "distortiontype"});
  const std::string kind = scope.text({"cameramodel", "cameratype", "modeltype", "model"});
  if (mentions(lens, {"equi", "fisheye", "kannala", "kb4"})) return true;
  const bool usual = lens.empty() ||
                     (mentions(lens, {"plumbbob", "rad", "rational", "brown", "opencv", "none", "pinhole"}) &&
                      !mentions(lens, {"inverse"}));
  if (!usual || kind == "mei" || kind == "omni" || kind == "scaramuzza") {
    throw Invalid(fmt::format(
        "uses the `{}` lens model; lktrack takes radial-tangential, rational and equidistant ones",
        printable(usual ? kind : lens)));
  }
  if (!lens.empty()) return false;
  const Entry* flag = scope.find({"fisheyemodel", "fisheye", "isfisheye", "usefisheye"});
  return scope.entry.key == "fisheyeparams" || mentions(kind, {"fisheye", "kannala", "equidistant"}) ||
         (flag != nullptr && (flag->text == "true" || flag->numbers == std::vector<double>{1}));
}

/// The list, or the map of named coefficients.
const Entry* find_distortion(const Scope& scope) {
  for (const Entry& child : scope.entry.children) {
    const bool named = child.key == "d" || child.key == "d1" || child.key == "leftd" ||
                       child.key == "distortion" ||
                       (mentions(child.key, {"dist", "coef"}) &&
                        (child.numbers.size() > 1 || child.find({"k1"}) != nullptr));
    if (named && !mentions(child.key, {"undist", "distance", "limit", "std"})) return &child;
    if (mentions(child.key, {"distcoef", "distortioncoef"}) && !child.text.empty()) return &child;
  }
  return scope.outer != nullptr ? find_distortion(*scope.outer) : nullptr;
}

std::vector<double> coefficients(const Scope& scope, bool fisheye) {
  const Entry* listed = find_distortion(scope);
  if (listed != nullptr && !listed->numbers.empty()) return listed->numbers;
  if (listed != nullptr && !listed->text.empty() && listed->text != "none") return {NAN};
  const Scope named = listed != nullptr ? Scope{*listed} : scope;
  // camodocal, as in VINS, numbers the fisheye's coefficients from 2.
  const bool from_two = named.find({"k1"}) == nullptr && named.find({"k5"}) != nullptr;
  std::vector<double> values;
  for (const std::string_view key : split_words(!fisheye   ? "k1 k2 p1 p2 k3 k4 k5 k6"
                                                : from_two ? "k2 k3 k4 k5"
                                                           : "k1 k2 k3 k4",
                                                " ")) {
    const Entry* entry = named.find({key});
    const bool is_matrix = entry != nullptr && entry->numbers.size() == 9;  // A stereo pair's K1 and K2.
    values.push_back(is_matrix ? 0 : named.number({key}).value_or(0));
  }
  return values;
}

void read_size(const Scope& scope, Camera& camera) {
  const Entry* pair = scope.find({"calibdimension", "resolution", "res", "imagesize", "imgsize", "imageshape",
                                  "framesize", "size", "dim"});
  const Scope named = pair != nullptr && pair->find({"w", "width"}) != nullptr ? Scope{*pair} : scope;
  const std::optional<double> width = named.number({"imagewidth", "width", "w", "imgwidth", "cols"});
  const std::optional<double> height = named.number({"imageheight", "height", "h", "imgheight", "rows"});
  if (width && height) {
    if (*width != 0 || *height != 0) set_size(camera, *width, *height);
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

std::optional<Camera> first_camera(const Scope& scope) {
  if (std::optional<Camera> camera = pinhole_part(scope.entry)) {
    check_unwarped(scope);
    const bool fisheye = is_fisheye(scope);
    set_distortion(*camera, coefficients(scope, fisheye), fisheye);
    read_size(scope, *camera);
    return camera;
  }
  for (const Entry& child : scope.entry.children) {
    if (std::optional<Camera> camera = first_camera({child, &scope})) return camera;
  }
  return {};
}

}  // namespace

std::optional<Camera> camera_in_document(const Entry& root) {
  if (std::optional<Camera> camera = camera_from_matrix(root.numbers)) return camera;
  return first_camera({root});
}

}  // namespace lktrack::io::calibration
