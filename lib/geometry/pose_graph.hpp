#pragma once

#include <vector>

#include "math/sim3.hpp"

namespace lktrack::geometry {

/// A measured similarity between two cameras.
struct PoseGraphEdge {
  int a = 0;
  int b = 0;
  Sim3d a_from_b;
  /// The inverse of a typical depth in camera a. It turns an error in position into an angle.
  double rho = 1;
};

/// Spreads the edges' disagreement over the cameras, by Gauss-Newton. The camera `fixed` stays as it is.
void optimise_pose_graph(std::vector<Sim3d>& cam_from_world, const std::vector<PoseGraphEdge>& edges,
                         int fixed);

}  // namespace lktrack::geometry
