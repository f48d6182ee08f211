#pragma once

// Motion-only refinement: each frame's pose from points that stay as they are.

#include <vector>

#include "solver/bundle_problem.hpp"

namespace lktrack::solver {

/// The point origin + direction/ρ, in world coordinates.
struct PosePoint {
  Vec3d origin;
  Vec3d direction;
  double rho = 0;
  /// ρ's standard deviation under 1 px of noise. The vaguer the depth, the more the point only has to lie
  /// on its epipolar line.
  float rho_sigma = 0;
  float weight = 1;
};

struct PoseObservation {
  int point = 0;
  float x = 0;
  float y = 0;
  int camera = 0;
};

struct PoseFit {
  int inliers = 0;
  double rmse = 0;            ///< Of the inliers, in pixels.
  double rotation_sigma = 0;  ///< In radians under 1 px of noise. Infinite if the points do not fix the pose.
};

struct PoseFrame {
  SE3d cam_from_world;
  double focal = 0;           ///< Of camera 0. The other cameras differ from their own by as much.
  FreeMask free = free_pose;  ///< May include free_own_focal.
  int first_observation = 0;
  int observation_count = 0;
  PoseFit fit;  ///< Set by the refinement.
};

struct PoseProblem {
  Camera camera;
  std::vector<PosePoint> points;
  std::vector<PoseFrame> frames;
  std::vector<PoseObservation> observations;
  std::vector<RigCamera> other_cameras;  ///< Cameras 1, 2, …, as in BundleProblem.
  bool sees_behind = false;              ///< Camera 0 is a fisheye whose observations count beyond 88° too.

  /// Whether it needs reproject_in_rig.
  bool is_general() const {
    return sees_behind || !other_cameras.empty() || camera.model == CameraModel::equirectangular;
  }
};

struct PoseOptions {
  int max_iterations = 12;
  /// The Cauchy loss starts this wide, so that a poor guess still converges, and narrows to `loss_scale`.
  double initial_loss_scale = 1;
  double loss_scale = 1;
  double inlier_distance = 3;
  double tolerance = 1e-3;      ///< Stop when a step moves the points by less than this, in pixels.
  double own_focal_weight = 0;  ///< Of a prior that holds a free focal length where it started.
};

}  // namespace lktrack::solver
