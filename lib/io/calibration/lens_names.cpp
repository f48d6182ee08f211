// What programs call their lens models. Names are compared as `simplified` leaves them.

#include <fmt/format.h>

#include "io/calibration/lens.hpp"
#include "io/calibration/plain_text.hpp"

namespace lktrack::io::calibration {
namespace {

/// These always hold the name of a model.
bool is_distortion_key(std::string_view key) {
  return is_one_of(key, {"distortionmodel", "distortiontype", "distmodel", "cameradistortionmodel",
                         "cameradistortiontype", "camera1distortionmodel", "camera1distortiontype"});
}

/// These may also hold the name of a product, or a camera's role.
bool is_camera_key(std::string_view key) {
  return is_one_of(key, {"cameramodel", "cameratype", "camera1model", "camera1type", "cameramodeltype",
                         "model", "modeltype", "modelname", "lensmodel", "calibrationmodel", "projection",
                         "projectionmodel", "projectiontype"});
}

bool is_other_model(std::string_view name) {
  return mentions(name, {"equirect", "equisolid", "stereographic", "orthographic", "orthophoto", "omnidir",
                         "scaramuzza", "ocamcalib", "thinprism", "division", "fisheye62", "cylindrical",
                         "vr180", "ftheta", "cahvor"}) ||
         is_one_of(name, {"omni", "omninone", "omniradtan", "mei", "ocam", "ucm", "unified", "fov",
                          "pinholefov", "atan", "bal", "spherical", "poly3", "poly5", "ptlens"});
}

std::optional<Lens> lens_called(std::string_view name) {
  if (is_one_of(name, {"ds", "dsnone", "dscm"}) || mentions(name, {"doublesphere"}))
    return Lens::double_sphere;
  if (mentions(name, {"eucm", "extendedunified", "enhancedunified"})) return Lens::extended_unified;
  if (mentions(name, {"equidist", "fisheye", "kannala", "kb4", "kb8"}) || name.ends_with("equi"))
    return Lens::fisheye;
  if (mentions(name, {"inverse"})) return Lens::inverse_radial;
  if (mentions(name, {"plumbbob", "rad", "rational", "brown", "opencv", "none", "pinhole", "perspective",
                      "rectified", "rectilinear"}))
    return Lens::radial;
  return {};
}

[[noreturn]] void refuse_model(std::string_view name, std::string_view kind) {
  throw Invalid(
      fmt::format("uses the `{}` {} model; lktrack takes pinhole, radial-tangential, rational, equidistant "
                  "fisheye, double-sphere and EUCM cameras",
                  printable(name), kind));
}

Lens distortion_called(std::string_view name) {
  const std::optional<Lens> lens = lens_called(name);
  if (!lens || is_other_model(name)) refuse_model(name, "lens");
  return *lens;
}

/// What the nearest `distortion_model`, or the `type` in a map of coefficients, says.
std::optional<Lens> distortion_model(const Scope& scope) {
  if (const Entry* map = find_distortion(scope)) {
    const Entry* name = map->find({"type", "model", "distortionmodel", "distortiontype"});
    if (name != nullptr && !name->text.empty()) return distortion_called(name->text);
  }
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    for (const Entry& child : level->entry.children) {
      if (is_distortion_key(child.key) && !child.text.empty()) return distortion_called(child.text);
    }
  }
  return {};
}

/// What the camera's other names say. Beside `pinhole`, a name such as `fisheye` is the more exact one.
Lens camera_model(const Scope& scope, std::vector<std::string>& unknown) {
  const bool names_only_models = scope.is_basalt() || scope.is_nerfstudio();
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    std::optional<Lens> found;
    for (const Entry& child : level->entry.children) {
      if (!is_camera_key(child.key) && !is_distortion_key(child.key)) continue;
      if (const std::optional<Lens> lens = lens_called(child.text)) {
        found = std::max(found, lens);
      } else if (!child.text.empty()) {
        if (names_only_models) refuse_model(child.text, "camera");
        unknown.push_back(printable(child.text));
      } else if (child.numbers.size() == 1 && child.numbers[0] != 0) {
        unknown.push_back(fmt::format("{}", child.numbers[0]));
      }
    }
    if (found) return *found;
  }
  return Lens::radial;
}

}  // namespace

void refuse_other_models(const Entry& map) {
  const bool names_products = map.find({"fisheyeparams"}) != nullptr;  // As Gyroflow does.
  for (const Entry& child : map.children) {
    const bool of_lens = is_distortion_key(child.key);
    const bool of_camera = !names_products && (is_camera_key(child.key) || child.key == "type");
    if ((of_lens || of_camera) && is_other_model(child.text))
      refuse_model(child.text, of_lens ? "lens" : "camera");
  }
}

Lens named_lens(const Scope& scope, std::vector<std::string>& notes) {
  const std::optional<Lens> distortion = distortion_model(scope);
  if (scope.is_gyroflow()) return distortion.value_or(Lens::fisheye);
  std::vector<std::string> unknown;
  const Lens camera = camera_model(scope, unknown);
  if (camera == Lens::double_sphere || camera == Lens::extended_unified) return camera;
  if (distortion) return *distortion;
  if (scope.is_ticked({"fisheyemodel", "fisheye", "isfisheye", "usefisheye"})) return Lens::fisheye;
  if (camera == Lens::radial && !unknown.empty()) {
    notes.push_back(
        fmt::format("names the model `{}`, which lktrack does not know, and is read as radial-tangential; "
                    "add `distortion_model: plumb_bob` if that is right",
                    unknown[0]));
  }
  return camera;
}

}  // namespace lktrack::io::calibration
