#pragma once

// Short stretches without a pose, which the gyro spans.

#include <functional>

#include "slam/inertial/gyro_alignment.hpp"

namespace lktrack::slam::inertial {

/// The solved frames on both sides of a gap, as indices into Solution::frames. They may be neighbours, if the
/// path only broke.
struct Bridge {
  int before = 0;
  int after = 0;
  bool joins = false;  ///< The segment after it begins here, and is placed by this bridge.
};

/// Segments that bridges tie together, all in the axes of the first.
struct Chain {
  std::vector<int> segments;
  std::vector<Bridge> bridges{};  ///< In order.

  bool holds(const FramePose& pose) const;
};

/// Turns each segment that continues another to suit it, and makes the frames between them solved frames of
/// the earlier one, so far with only an orientation. Segments that the gyro contradicts are in no chain.
/// `is_cut` takes a frame's index.
std::vector<Chain> carry_orientations(Solution& solution, const GyroAlignment& gyro,
                                      const std::function<bool(int)>& is_cut, const Options& options);

}  // namespace lktrack::slam::inertial
