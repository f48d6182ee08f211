#include "planar/fit.hpp"

namespace lktrack::planar {
namespace {

using Parameters = cv::Vec<double, 8>;
using Normal = cv::Matx<double, 8, 8>;

/// With the update I + [p0 p1 p2; p3 p4 p5; p6 p7 0], to − from = J·p holds exactly.
cv::Matx<double, 2, 8> d_shift_d_update(const Point& from, const Point& to) {
  const double x = from[0], y = from[1];
  return {x, y, 1, 0, 0, 0, -x * to[0], -y * to[0], 0, 0, 0, x, y, 1, -x * to[1], -y * to[1]};
}

/// One direction of one measurement: row·p should equal `shift`, in samples.
struct Equation {
  Parameters row;
  double shift = 0;
};

/// Whitened by the Cholesky factor of the patch's weight.
std::array<Equation, 2> equations_of(const Measurement& measurement) {
  const Grid& grid = measurement.patch->grid;
  const cv::Matx22d& w = measurement.patch->directions;
  const double first = std::sqrt(w(0, 0) + 1e-9), mixed = w(0, 1) / first;
  const cv::Matx22d root(first, mixed, 0, std::sqrt(std::max(w(1, 1) - mixed * mixed, 0.0)));
  const auto rows =
      root * grid.axes.inv() * d_shift_d_update(grid.centre, grid.centre + grid.axes * measurement.shift);
  const Point shift = root * measurement.shift;
  return {Equation{Parameters(rows.val), shift[0]}, Equation{Parameters(rows.val + 8), shift[1]}};
}

double biweight(double ratio) {
  return ratio < 1 ? (1 - ratio * ratio) * (1 - ratio * ratio) : 0;
}

/// By weight, to a fiftieth of a sample, and at most 1.
double upper_quartile(const std::vector<double>& residuals, const std::vector<Measurement>& measurements) {
  constexpr int bins = 50;
  std::array<double, bins + 1> weights{};
  double left = 0;
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    weights[residuals[i] < 1 ? static_cast<int>(residuals[i] * bins) : bins] += measurements[i].weight;
    left += measurements[i].weight * 0.75;
  }
  int bin = 0;
  while (bin < bins && (left -= weights[bin]) > 0) ++bin;
  return static_cast<double>(bin) / bins;
}

/// One round for each of the `slacks`, which widen the loss.
Fit reweight(const std::vector<Measurement>& measurements, const Fit& start,
             std::initializer_list<double> slacks, const Options& options) {
  Fit fit;
  const std::size_t count = measurements.size();
  if (count == 0) return fit;
  std::vector<std::array<Equation, 2>> equations;
  equations.reserve(count);
  for (const Measurement& measurement : measurements) equations.push_back(equations_of(measurement));

  // What the patches leave open stays as it was predicted, and perspective most of all.
  const cv::Matx22d& axes = measurements[0].patch->grid.axes;
  const double unit = 1 / (axes(0, 1) * axes(0, 1) + axes(1, 1) * axes(1, 1));
  const Normal prior = Normal::diag(Parameters(0.01, 0.01, 0.001, 0.01, 0.01, 0.001, 0.03, 0.03) * unit);

  const Homography change = start.update - Homography::eye();
  Parameters p(change.val);
  Normal normal;
  std::vector<double> residuals(count);
  const auto update_residuals = [&] {
    for (std::size_t i = 0; i < count; ++i) {
      const auto& [first, second] = equations[i];
      residuals[i] = length({first.row.dot(p) - first.shift, second.row.dot(p) - second.shift});
    }
  };
  update_residuals();
  double tolerance = start.tolerance;
  for (const double slack : slacks) {
    normal = Normal::zeros();
    Parameters gradient;
    for (std::size_t i = 0; i < count; ++i) {
      const double huber = tolerance / std::max(residuals[i], tolerance);
      const double weight =
          measurements[i].weight *
          std::max(biweight(residuals[i] / (1.5 * slack * tolerance)), measurements[i].tail * huber);
      if (weight == 0) continue;
      for (const Equation& equation : equations[i]) {
        const Parameters weighted = equation.row * weight;
        for (int row = 0; row < 8; ++row)
          for (int column = 0; column < 8; ++column)
            normal(row, column) += weighted[row] * equation.row[column];
        gradient += weighted * equation.shift;
      }
    }
    p = (normal + prior).solve(gradient, cv::DECOMP_CHOLESKY);
    update_residuals();
    tolerance = std::clamp(2.2 * upper_quartile(residuals, measurements), options.min_tolerance,
                           options.max_tolerance);
  }

  double squares = 0, weights = 0, areas = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double agreement = std::clamp(3 - 2 * residuals[i] / tolerance, 0.0, 1.0);
    const Patch& patch = *measurements[i].patch;
    const double weight = agreement * measurements[i].weight * cv::trace(patch.directions);
    fit.agreement.push_back(agreement);
    squares += agreement * measurements[i].weight * residuals[i] * residuals[i];
    weights += weight;
    areas += weight * patch.area;
  }
  // Patches that overlap share their noise. The added scatter stands in where few are left to measure it.
  const double variance = (squares + 0.1) / std::max(weights - 8, 1.0) * weights / std::max(areas, 1e-9);
  fit.covariance = (normal + prior * 1e-4).inv(cv::DECOMP_CHOLESKY) * variance;
  fit.tolerance = tolerance;
  fit.update = Homography::eye() + Homography(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], 0);
  return fit;
}

}  // namespace

cv::Matx22d Fit::covariance_at(const Point& point) const {
  const auto d_point_d_update = d_shift_d_update(point, point);
  return d_point_d_update * covariance * d_point_d_update.t();
}

Fit fit_roughly(const std::vector<Measurement>& measurements, const Options& options) {
  Fit start;
  start.tolerance = options.max_tolerance;
  return reweight(measurements, start, {5, 2.5, 1.5, 1}, options);
}

Fit refine_fit(const std::vector<Measurement>& measurements, const Fit& rough, const Options& options) {
  return reweight(measurements, rough, {1, 1}, options);
}

}  // namespace lktrack::planar
