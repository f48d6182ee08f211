#include "slam/mapping/landmark_weights.hpp"

#include <algorithm>

#include "math/statistics.hpp"

namespace lktrack::slam {
namespace {

double reobservation_noise(const Context& context, const Map& map) {
  return std::max(1.5 * map.noise, context.options.mapping.detection_noise);
}

/// What is left of a point's 2·n residuals after its own unknowns.
double degrees_of_freedom(const Map& map, int observations) {
  return 2.0 * observations - (map.translates ? 3 : 2);
}

/// Behind the camera by more than noise explains, or implausibly close to it.
bool has_impossible_depth(const Map& map, const Landmark& point) {
  const double rho = point.inverse_depth, typical = map.keyframes[point.anchor].typical_rho;
  return (rho < -0.05 * typical && rho * rho * point.rho_information > 25 * map.noise * map.noise) ||
         rho > 100 * typical;
}

}  // namespace

float solver_weight(const Map& map, const Landmark& point) {
  return (point.is_outlier ? 1e-4F : 1) * map.bounded_weight(point);
}

float reobservation_weight(const Context& context, const Map& map) {
  return static_cast<float>(std::pow(map.noise / reobservation_noise(context, map), 2));
}

double estimate_noise(const Context& context, const Map& map, const std::vector<int>& points,
                      const std::vector<int>& start, const std::vector<float>& errors) {
  const MappingOptions& options = context.options.mapping;
  constexpr double median_of_rayleigh = 1.1774;
  std::vector<double> sample;
  const std::size_t stride = errors.size() / options.noise_sample + 1;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const int count = start[i + 1] - start[i];
    if (map.landmarks[points[i]].is_reobservation()) continue;
    for (std::size_t e = (start[i] + stride - 1) / stride * stride;
         e < static_cast<std::size_t>(start[i + 1]); e += stride) {
      sample.push_back(errors[e] * std::sqrt(2 * count / degrees_of_freedom(map, count)));
    }
  }
  if (sample.size() < 20) return map.noise;
  return std::clamp(median(sample) / median_of_rayleigh, options.min_noise, 2 * map.pixel_unit());
}

void reweigh_landmarks(const Context& context, Map& map, const std::vector<int>& points,
                       const std::vector<int>& start, const std::vector<float>& errors) {
  const MappingOptions& options = context.options.mapping;
  map.noise = estimate_noise(context, map, points, start, errors);
  for (std::size_t i = 0; i < points.size(); ++i) {
    Landmark& point = map.landmarks[points[i]];
    const double noise = point.is_reobservation() ? reobservation_noise(context, map) : map.noise;
    const int count = start[i + 1] - start[i];
    double squares = 0;
    for (int e = start[i]; e < start[i + 1]; ++e)
      squares += std::pow(std::min(errors[e] / noise, options.error_cap), 2);
    const double freedom = degrees_of_freedom(map, count);
    // The expected precision under a Student-t model of tracks, and never more than a typical track's.
    const double precision =
        std::min((options.prior_residuals + freedom) / (options.prior_residuals + squares), 1.5);
    point.weight = static_cast<float>(precision * std::pow(map.noise / noise, 2));
    point.rmse = static_cast<float>(noise * std::sqrt(squares / count));
    if (point.is_trusted) point.weight = std::max(point.weight, 1.0F);
    const bool misses = squares > options.outlier_sigmas * options.outlier_sigmas * (freedom + 2);
    point.is_outlier = (misses && !point.is_trusted) || has_impossible_depth(map, point);
  }
}

}  // namespace lktrack::slam
