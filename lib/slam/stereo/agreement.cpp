#include "slam/stereo/agreement.hpp"

#include "math/statistics.hpp"
#include "solver/rig_reprojection.hpp"

namespace lktrack::slam {
namespace {

/// The normal equations of two unknowns: the disparities' offset in pixels, and the share by which the
/// baseline grows. With the path held, a longer baseline is a smaller scale.
struct PairEquations {
  Mat2d hessian;
  Vec2d gradient;
  std::array<std::vector<double>, 2> errors{};

  /// The landmark's own unknowns (u, v, ρ) are eliminated.
  void add(const Map& map, const scene::Rig& rig, const Landmark& point) {
    const SE3d world_from_anchor = inverse(map.keyframes[point.anchor].cam_from_world);
    Mat3d own;
    Matrix<double, 3, 2> mixed;
    Vec3d pull;
    for (const KeyframeObservation& seen : point.observations) {
      const auto& [camera, mount, readout] = rig.cameras[seen.camera];
      const SE3d cam_from_world = mount * map.keyframes[seen.frame].cam_from_world;
      const solver::BearingResidual at =
          solver::bearing_residual(camera, map.scaled_point(point, cam_from_world),
                                   {seen.x - readout * seen.slip_x, seen.y - readout * seen.slip_y});
      errors.at(seen.camera).push_back(norm(at.value));
      if (!at.is_seen || point.is_outlier) continue;
      const SE3d cam_from_anchor = cam_from_world * world_from_anchor;
      Matrix<double, 2, 3> by_point = at.d_res_d_bearing * to_matrix3(cam_from_anchor.rotation);
      by_point.set_block(0, 2, at.d_res_d_bearing * cam_from_anchor.translation);
      Mat2d by_pair;
      if (seen.camera != 0) {
        const Vec2d disparity_per_rho = at.d_res_d_bearing * mount.translation;
        by_pair.set_block(0, 0, normalized(disparity_per_rho));
        by_pair.set_block(0, 1, point.inverse_depth * disparity_per_rho);
      }
      const double weight = solver::Loss{map.loss_scale()}.slope(squared_norm(at.value));
      solver::add_product(own, weight * by_point, by_point);
      solver::add_product(mixed, weight * by_point, by_pair);
      solver::add_product(pull, weight * by_point, at.value);
      solver::add_product(hessian, weight * by_pair, by_pair);
      solver::add_product(gradient, weight * by_pair, at.value);
    }
    Matrix<double, 3, 2> following;
    if (!solve_positive_definite(own + 1e-9 * Mat3d::identity(), mixed, following)) return;
    hessian -= transpose(following) * mixed;
    gradient -= transpose(following) * pull;
  }
};

}  // namespace

PairAgreement measure_agreement(const Context& context, const Map& map) {
  constexpr std::size_t sample_size = 3000;
  constexpr double offset_sigma = 2, share_sigma = 0.2;
  const scene::Rig rig = map.rig();
  const double noise = context.options.calibration.noise_inflation * map.noise;
  PairEquations equations{{std::pow(noise / offset_sigma, 2), 0, 0, std::pow(noise / share_sigma, 2)}, {}};
  for (std::size_t i = 0; i < map.landmarks.size(); i += map.landmarks.size() / sample_size + 1) {
    const Landmark& point = map.landmarks[i];
    if (!point.is_reobservation() && point.observations.size() > 1) equations.add(map, rig, point);
  }
  Mat2d covariance;
  double doubt = 0;
  // A camera that hardly travels shows nothing, so only what exceeds its standard deviation counts.
  if (solve_positive_definite(equations.hessian, Mat2d::identity(), covariance))
    doubt = std::abs((covariance * equations.gradient)[1]) - noise * std::sqrt(covariance(1, 1));
  return {median(equations.errors[0]), median(equations.errors[1]), std::max(doubt, 0.0)};
}

}  // namespace lktrack::slam
