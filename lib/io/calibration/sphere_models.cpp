// The double-sphere model (Usenko et al. 2018) and the extended unified one, EUCM (Khomutenko et al. 2016).
// Like the fisheye model, each gives an image radius for the angle from the axis. The fisheye's polynomial
// follows real lenses of either kind to a few thousandths of a pixel, so the solver needs no models for them.

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "io/calibration/lens.hpp"
#include "math/matrix.hpp"

namespace lktrack::io::calibration {
namespace {

/// In focal lengths, at an angle in radians.
using Radius = std::function<double(double)>;

/// The angle at which the lens reaches the farthest corner or folds back, up to a field of 200°.
double widest_angle(const Camera& camera, const Radius& radius) {
  const double corner = std::hypot(std::max(camera.cx, camera.width - camera.cx) / camera.fx,
                                   std::max(camera.cy, camera.height - camera.cy) / camera.fy);
  const double step = to_radians(0.25);
  double angle = to_radians(10);
  while (angle < to_radians(100) && radius(angle) < corner && radius(angle + step) > radius(angle))
    angle += step;
  return angle;
}

/// Least squares on radius(θ) = c0·θ + c1·θ³ + … + c4·θ⁹, where c0 goes into the focal lengths.
void fit_fisheye(Camera& camera, const Radius& radius, std::string_view model) {
  constexpr int samples = 200;
  constexpr double largest_miss = 0.25;  // In pixels.
  using Terms = Vector<double, 5>;
  const double widest = widest_angle(camera, radius);
  const auto terms_at = [](int sample) {
    Terms terms;
    for (int i = 0; i < 5; ++i) terms[i] = std::pow(1.0 * sample / samples, 2 * i + 1);
    return terms;
  };
  Matrix<double, 5, 5> normal;
  Terms right, c;
  for (int sample = 1; sample <= samples; ++sample) {
    const Terms terms = terms_at(sample);
    normal += terms * transpose(terms);
    right += terms * radius(widest * sample / samples);
  }
  solve_positive_definite(normal, right, c);
  for (int sample = 1; sample <= samples; ++sample) {
    const double miss = dot(c, terms_at(sample)) - radius(widest * sample / samples);
    if (!(std::abs(miss) * std::max(camera.fx, camera.fy) <= largest_miss)) {
      throw Invalid(
          fmt::format("has {} lens that the fisheye model cannot follow to {} px; calibrate it with "
                      "the equidistant or the radial-tangential model",
                      model, largest_miss));
    }
  }
  camera.model = CameraModel::fisheye;
  camera.fx *= c[0] / widest;
  camera.fy *= c[0] / widest;
  for (int i = 1; i < 5; ++i) camera.distortion[i - 1] = c[i] / c[0] / std::pow(widest, 2 * i);
}

}  // namespace

void convert_double_sphere(Camera& camera, double xi, double alpha) {
  if (!(xi > -1 && alpha >= 0 && alpha <= 1))
    throw Invalid(
        fmt::format("has the impossible double-sphere parameters xi = {} and alpha = {}", xi, alpha));
  if (xi == 0 && alpha == 0) return;  // A pinhole, as Basalt's users write rectified cameras.
  const auto radius = [=](double angle) {
    const double r = std::sin(angle), z = xi + std::cos(angle);
    return r / (alpha * std::hypot(r, z) + (1 - alpha) * z);
  };
  fit_fisheye(camera, radius, "a double-sphere");
}

void convert_extended_unified(Camera& camera, double alpha, double beta) {
  if (!(alpha >= 0 && alpha <= 1 && beta > 0))
    throw Invalid(fmt::format("has the impossible EUCM parameters alpha = {} and beta = {}", alpha, beta));
  if (alpha == 0) return;
  const auto radius = [=](double angle) {
    const double r = std::sin(angle), z = std::cos(angle);
    return r / (alpha * std::sqrt(beta * r * r + z * z) + (1 - alpha) * z);
  };
  fit_fisheye(camera, radius, "an EUCM");
}

}  // namespace lktrack::io::calibration
