#include "slam/calibration/intrinsics_prior.hpp"

namespace lktrack::slam {
namespace {

/// A track's errors follow it from frame to frame, and no lens is exactly its model. So the observations
/// say less about the intrinsics than independent ones would: about as if they were this much noisier.
constexpr double noise_inflation = 8;

}  // namespace

FreeMask unknown_intrinsics(const CameraSetup& options) {
  FreeMask mask = options.readout_seconds ? 0 : bit(readout_time);
  if (options.known != KnownIntrinsics::all) mask |= distortion_mask | principal_point_mask;
  // A zoom has a focal length in each frame instead.
  if (options.known == KnownIntrinsics::none && !options.zoom) mask |= bit(focal_length);
  return mask;
}

Vec6d prior_intrinsics(const Context& context, const Map& map) {
  Vec6d prior = intrinsic_values(context.options.camera, context.options.readout_seconds.value_or(0));
  if (map.camera.model == CameraModel::fisheye && context.options.known != KnownIntrinsics::all) {
    prior[radial_k1] = 0.1;
  }
  return prior;
}

Vec6d prior_sigma(const Context& context) {
  const Camera& camera = context.options.camera;
  const double off_centre = 0.015 * std::max(camera.width, camera.height);
  return {0.6 * camera.fx, 0.15,       0.08,
          off_centre,      off_centre, std::min(context.frames.frame_period(), 0.04) / 2};
}

solver::SharedIntrinsics shared_intrinsics(const Context& context, const Map& map, FreeMask free) {
  solver::SharedIntrinsics shared{map.camera, map.readout, free, prior_intrinsics(context, map),
                                  prior_sigma(context)};
  for (double& weight : shared.prior_weight.values)
    weight = std::pow(noise_inflation * map.noise / weight, 2);
  return shared;
}

double own_focal_weight(const Map& map) {
  return std::pow(map.noise / (0.1 * map.camera.fx), 2);
}

Vec6d intrinsics_sigma(const Map& map, const Matrix<double, 6, 6>& information) {
  Matrix<double, 6, 6> covariance;
  const bool is_regular = solve_positive_definite(information, Matrix<double, 6, 6>::identity(), covariance);
  Vec6d sigma;
  for (int i = 0; i < intrinsic_count; ++i) {
    sigma[i] = is_regular ? noise_inflation * map.noise * std::sqrt(covariance(i, i)) : HUGE_VAL;
  }
  return sigma;
}

}  // namespace lktrack::slam
