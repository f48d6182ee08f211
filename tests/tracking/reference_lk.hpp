#pragma once

// The plain method in straightforward C++ and double precision, for the kernels to be checked against.

#include <optional>

#include "core/frame.hpp"
#include "math/matrix.hpp"
#include "tracking/options.hpp"

namespace lktrack::test {

using namespace tracking;

/// One level of a pyramid. Its edge pixels repeat outside.
struct Plane {
  int width = 0;
  int height = 0;
  double scale = 1;
  std::vector<double> values{};

  double at(int x, int y) const;
  double sample(double x, double y) const;
};

std::vector<Plane> reference_pyramid(const GrayImage& image, int levels, double scale);

/// Where `start` went, if LK finds it and comes back to within a pixel.
std::optional<Vec2d> reference_lk(const std::vector<Plane>& before, const std::vector<Plane>& after,
                                  const Vec2d& start, const TrackerOptions& options);

/// The smaller eigenvalue of the gradient matrix under a [1 2 3 2 1] window.
double reference_corner_score(const Plane& image, int x, int y);

}  // namespace lktrack::test
