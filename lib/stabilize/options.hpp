#pragma once

namespace lktrack::stabilize {

/// The stabiliser trusts these to be in the ranges that options/stabilize_schema.cpp gives.
struct Options {
  double smooth = 1;      ///< The seconds before and after a frame over which its motion is evened out.
  bool lock = false;      ///< Hold the view still, as far as the crop allows.
  double max_crop = 0.1;  ///< The largest share of the width, and of the height, that may be cut off.
};

}  // namespace lktrack::stabilize
