#include "slam/calibration/intrinsics_prior.hpp"

namespace lktrack::slam {

FreeMask unknown_intrinsics(const CameraSetup& setup) {
  FreeMask mask = setup.readout_seconds ? 0 : bit(readout_time);
  if (setup.fixed() != KnownIntrinsics::all) mask |= distortion_mask | principal_point_mask;
  // A zoom has a focal length in each frame instead.
  if (setup.fixed() == KnownIntrinsics::none && !setup.zoom) mask |= bit(focal_length);
  if (setup.estimates_aspect) mask |= bit(pixel_aspect);
  return mask;
}

IntrinsicVector prior_intrinsics(const Context& context, const Map& map) {
  IntrinsicVector prior = intrinsic_values(context.setup.camera, context.setup.readout_seconds.value_or(0));
  if (map.camera.model == CameraModel::fisheye && context.setup.camera.model != CameraModel::fisheye) {
    prior[radial_k1] = 0.1;
  }
  return prior;
}

IntrinsicVector prior_sigma(const Context& context) {
  const CalibrationOptions& options = context.options.calibration;
  const Camera& camera = context.setup.camera;

  const double off_centre = options.principal_point_prior_share * std::max(camera.width, camera.height);
  return {options.focal_prior_share * camera.fx,
          options.k1_prior,
          options.k2_prior,
          off_centre,
          off_centre,
          std::min(context.frames.frame_period(), 0.04) / 2,
          options.aspect_prior_share * camera.fy / camera.fx};
}

solver::SharedIntrinsics shared_intrinsics(const Context& context, const Map& map, FreeMask free) {
  solver::SharedIntrinsics shared{map.camera, map.readout, free, prior_intrinsics(context, map),
                                  prior_sigma(context)};
  for (double& weight : shared.prior_weight.values)
    weight = std::pow(context.options.calibration.noise_inflation * map.noise / weight, 2);
  return shared;
}

double own_focal_weight(const Map& map) {
  return std::pow(map.noise / (0.1 * map.camera.fx), 2);
}

IntrinsicVector intrinsics_sigma(const Context& context, const Map& map, const IntrinsicMatrix& information) {
  IntrinsicMatrix covariance;
  const bool is_regular = solve_positive_definite(information, IntrinsicMatrix::identity(), covariance);
  IntrinsicVector sigma;
  for (int i = 0; i < intrinsic_count; ++i) {
    sigma[i] = is_regular
                   ? context.options.calibration.noise_inflation * map.noise * std::sqrt(covariance(i, i))
                   : HUGE_VAL;
  }
  return sigma;
}

}  // namespace lktrack::slam
