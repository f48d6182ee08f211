#pragma once

// A document's lens: the model that it names, and that model's coefficients. Each function throws Invalid.

#include <cstdint>

#include "camera/camera.hpp"
#include "io/calibration/scope.hpp"

namespace lktrack::io::calibration {

/// `radial` is OpenCV's radial-tangential model, of which a pinhole is a case. `inverse_radial` runs from
/// pixels to rays, and is taken only without distortion.
enum class Lens : std::uint8_t { radial, inverse_radial, fisheye, double_sphere, extended_unified };

/// Throws if this map names a model that lktrack is known to lack.
void refuse_other_models(const Entry& map);

/// A name that may be a product's as well as a model's is passed over with a note.
Lens named_lens(const Scope& scope, std::vector<std::string>& notes);

/// The list of coefficients, the map of them, or null.
const Entry* find_distortion(const Scope& scope);

/// Gives the camera its model and coefficients. It must have its other values already.
void read_lens(const Scope& scope, Lens lens, Camera& camera);

/// These turn a camera with the model's fx, fy, cx and cy into the fisheye camera that projects as it does.
void convert_double_sphere(Camera& camera, double xi, double alpha);
void convert_extended_unified(Camera& camera, double alpha, double beta);

}  // namespace lktrack::io::calibration
