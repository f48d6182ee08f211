#include "slam/stereo/agreement.hpp"

#include "math/statistics.hpp"
#include "solver/rig_reprojection.hpp"

namespace lktrack::slam {

PairAgreement measure_agreement(const Map& map) {
  constexpr std::size_t sample_size = 3000;
  const scene::Rig rig = map.rig();
  std::array<std::vector<double>, 2> errors;
  std::vector<double> offsets, disparities;
  for (std::size_t i = 0; i < map.landmarks.size(); i += map.landmarks.size() / sample_size + 1) {
    const Landmark& point = map.landmarks[i];
    if (point.is_reobservation() || point.observations.size() < 2) continue;
    Vec2d left_error;
    for (const KeyframeObservation& seen : point.observations) {
      const auto& [camera, mount, readout] = rig.cameras[seen.camera];
      const solver::BearingResidual at = solver::bearing_residual(
          camera, map.scaled_point(point, mount * map.keyframes[seen.frame].cam_from_world),
          {seen.x - readout * seen.slip_x, seen.y - readout * seen.slip_y});
      errors.at(seen.camera).push_back(norm(at.value));
      if (seen.camera == 0) left_error = at.value;
      if (seen.camera == 0 || !at.is_seen) continue;
      const Vec2d disparity_per_rho = at.d_res_d_bearing * mount.translation;
      offsets.push_back(dot(at.value - left_error, normalized(disparity_per_rho)));
      disparities.push_back(norm(disparity_per_rho) * point.inverse_depth);
    }
  }
  // Near points weigh most in the scale.
  return {median(errors[0]), median(errors[1]),
          std::abs(median(offsets)) / std::max(quantile(disparities, 0.75), 1e-9)};
}

}  // namespace lktrack::slam
