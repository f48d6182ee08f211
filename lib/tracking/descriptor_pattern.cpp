#include <cmath>
#include <numbers>

#include "tracking/plan.hpp"

namespace lktrack::tracking {
namespace {

/// The median turned patch of unit slope, fitted to corners of real images: a step more than a ramp.
float usual_brightness(float x, float y) {
  return 1.5F * x / (1 + (x * x + y * y) / 0.6F);
}

}  // namespace

// The pairs' midpoints cover the disc along a sunflower spiral, and their directions and lengths follow other
// irrational steps, so that no two pairs are alike. A stride through the spiral puts consecutive bits far
// apart.
DescriptorPattern make_descriptor_pattern() {
  using std::numbers::pi;
  DescriptorPattern pattern{};
  for (int bit = 0; bit < DESCRIPTOR_BITS; ++bit) {
    const int k = bit * 97 % DESCRIPTOR_BITS;
    const double radius = std::pow((k + 0.5) / int{DESCRIPTOR_BITS}, 0.6),
                 angle = 2 * pi * k * std::numbers::phi;
    const double direction = 2 * pi * k * std::numbers::sqrt2;
    const double reach = 0.1 + 0.16 * std::fmod(k * std::numbers::sqrt3, 1.0);
    const double x = radius * std::cos(angle), y = radius * std::sin(angle);
    pattern.ax[bit] = static_cast<float>(x + reach * std::cos(direction));
    pattern.ay[bit] = static_cast<float>(y + reach * std::sin(direction));
    pattern.bx[bit] = static_cast<float>(x - reach * std::cos(direction));
    pattern.by[bit] = static_cast<float>(y - reach * std::sin(direction));
    pattern.trend[bit] = usual_brightness(pattern.ax[bit], pattern.ay[bit]) -
                         usual_brightness(pattern.bx[bit], pattern.by[bit]);
  }
  return pattern;
}

}  // namespace lktrack::tracking
