// Where documents keep a lens's coefficients. One that the lens has no place for is refused, never dropped.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/calibration/formats.hpp"
#include "io/calibration/lens.hpp"
#include "io/calibration/plain_text.hpp"

namespace lktrack::io::calibration {
namespace {

bool any_nonzero(const std::vector<double>& values) {
  return std::ranges::any_of(values, [](double value) { return value != 0; });
}

/// Whether the key holds one number other than 0. A stereo pair's K1, P1 and S1 hold more.
bool is_set(const Scope& scope, std::string_view key) {
  const Entry* entry = scope.find({key});
  return entry != nullptr && entry->numbers.size() == 1 && entry->numbers[0] != 0;
}

void refuse_if_set(const Scope& scope, Keys keys, std::string_view model) {
  for (const std::string_view key : keys) {
    if (is_set(scope, key))
      throw Invalid(fmt::format("has the `{}` of {} model, which lktrack lacks", key, model));
  }
}

/// Some files name no model, and only their parameters give it away.
void refuse_other_parameters(const Scope& scope) {
  if (is_set(scope, "alpha") && (is_set(scope, "xi") || is_set(scope, "beta"))) {
    throw Invalid(
        fmt::format("has the parameters of the `{0}` model but does not name it; add `camera_model: {0}`",
                    is_set(scope, "xi") ? "ds" : "eucm"));
  }
  refuse_if_set(scope, {"xi", "xi1", "xil", "xileft", "leftxi"}, "the omnidirectional (omnidir or Mei)");
}

std::vector<double> named_coefficients(const Scope& scope, bool fisheye) {
  refuse_if_set(scope, {"s1", "s2", "s3", "s4", "sx1", "sy1", "taux", "tauy"}, "a thin-prism or tilted");
  // camodocal, as in VINS, numbers the fisheye's coefficients from 2.
  const bool from_two = scope.find({"k1"}) == nullptr && scope.find({"k5"}) != nullptr;
  if (fisheye) {
    refuse_if_set(scope, {"p1", "p2", "k6", from_two ? "k1" : "k5"}, "an extended fisheye");
  } else if (scope.is_nerfstudio()) {
    refuse_if_set(scope, {"k4"}, "nerfstudio's eighth-order radial");
  } else if (is_set(scope, "k4") && scope.find({"p1", "k6"}) == nullptr) {
    throw Invalid(
        "has a `k4` but no `p1`, as a fisheye does; add `distortion_model: equidistant`, or p1 and p2");
  }
  std::vector<double> values;
  for (const std::string_view key : split_words(!fisheye   ? "k1 k2 p1 p2 k3 k4 k5 k6"
                                                : from_two ? "k2 k3 k4 k5"
                                                           : "k1 k2 k3 k4",
                                                " ")) {
    const Entry* entry = scope.find({key});
    const bool is_matrix = entry != nullptr && entry->numbers.size() >= 9;  // A stereo pair's K1 or P1.
    values.push_back(is_matrix ? 0 : scope.number({key}).value_or(0));
  }
  return values;
}

/// nerfstudio's list is k1 k2 k3 k4 p1 p2 for every model.
std::vector<double> from_nerfstudio_order(const std::vector<double>& k, bool fisheye) {
  if (fisheye) return k;
  if (k[3] != 0) throw Invalid("has the `k4` of nerfstudio's eighth-order radial model, which lktrack lacks");
  return {k[0], k[1], k[4], k[5], k[2]};
}

/// MATLAB lists the radial and the tangential coefficients apart.
std::vector<double> interleaved(std::vector<double> radial, const std::vector<double>& tangential) {
  if (radial.size() < 2 || tangential.size() != 2)
    throw Invalid("must have at least 2 radial distortion coefficients, and 2 tangential ones");
  radial.insert(radial.begin() + 2, tangential.begin(), tangential.end());
  return radial;
}

std::vector<double> coefficients(const Scope& scope, bool fisheye) {
  const Entry* listed = find_distortion(scope);
  if (listed == nullptr) return named_coefficients(scope, fisheye);
  if (scope.is_nerfstudio() && listed->key == "distortionparams" && listed->numbers.size() == 6)
    return from_nerfstudio_order(listed->numbers, fisheye);
  if (const Entry* radial = scope.find({"radialdistortion"}); radial != nullptr && !fisheye) {
    if (const Entry* tangential = scope.find({"tangentialdistortion"}))
      return interleaved(radial->numbers, tangential->numbers);
  }
  if (!listed->numbers.empty()) return listed->numbers;
  if (!listed->text.empty() && listed->text != "none") return {NAN};
  if (const Entry* inner = listed->find({"parameters", "params", "coefficients", "coeffs"})) {
    if (!inner->numbers.empty()) return inner->numbers;
    listed = inner;
  }
  std::vector<double> values = named_coefficients({*listed}, fisheye);
  const auto stray = std::ranges::find_if(listed->children, [](const Entry& child) {
    return any_nonzero(child.numbers) && !is_one_of(child.key, {"rows", "cols"});
  });
  if (!any_nonzero(values) && stray != listed->children.end())
    throw Invalid(
        fmt::format("has a distortion with `{}`, which lktrack does not know", printable(stray->key)));
  return values;
}

/// Kalibr lists a model's two parameters before the focal lengths, and Basalt names them.
std::array<double, 2> sphere_parameters(const Scope& scope, std::string_view first, std::string_view second) {
  const Entry* distortion = find_distortion(scope);
  if (distortion != nullptr && any_nonzero(distortion->numbers)) {
    throw Invalid(
        fmt::format("lists distortion coefficients for a model that has only `{}` and `{}`", first, second));
  }
  const Entry* list = scope.entry.find({"intrinsics"});
  if (list != nullptr && list->numbers.size() == 6) return {list->numbers[0], list->numbers[1]};
  const std::optional<double> a = scope.number({first}), b = scope.number({second});
  if (!a || !b) throw Invalid(fmt::format("lacks the `{}` of its camera model", a ? second : first));
  return {*a, *b};
}

}  // namespace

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

void read_lens(const Scope& scope, Lens lens, Camera& camera) {
  if (lens == Lens::double_sphere) {
    const auto [xi, alpha] = sphere_parameters(scope, "xi", "alpha");
    convert_double_sphere(camera, xi, alpha);
  } else if (lens == Lens::extended_unified) {
    const auto [alpha, beta] = sphere_parameters(scope, "alpha", "beta");
    convert_extended_unified(camera, alpha, beta);
  } else {
    refuse_other_parameters(scope);
    const std::vector<double> values = coefficients(scope, lens == Lens::fisheye);
    if (lens == Lens::inverse_radial && any_nonzero(values))
      throw Invalid("uses the `inverse Brown-Conrady` lens model, which lktrack lacks");
    set_distortion(camera, values, lens == Lens::fisheye);
  }
}

}  // namespace lktrack::io::calibration
