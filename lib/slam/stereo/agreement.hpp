#pragma once

#include "slam/context.hpp"

namespace lktrack::slam {

/// How well the right camera's observations fit the depths that the left camera's motion gives.
struct PairAgreement {
  /// The median errors in the finished map, in pixels.
  double left_error = 0;
  double right_error = 0;
  /// The share by which the scale would change if the disparities had a common offset, as they have once one
  /// camera has turned in its mount. Only the motion can tell such an offset from depth.
  double scale_doubt = 0;
};

/// For a map that has the right camera.
PairAgreement measure_agreement(const Context& context, const Map& map);

}  // namespace lktrack::slam
