#pragma once

#include <vector>

#include "math/se3.hpp"

namespace lktrack::test {

struct PathError {
  double ate_percent =
      0;  ///< RMS position error after a Sim(3) alignment, as a share of the true path's length.
  double rotation_deg = 0;  ///< RMS orientation error, after the mean offset is taken out.
};

/// Both paths are world_from_camera, frame for frame.
PathError path_error(const std::vector<SE3d>& estimate, const std::vector<SE3d>& truth);

}  // namespace lktrack::test
