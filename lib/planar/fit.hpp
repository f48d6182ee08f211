#pragma once

#include <vector>

#include "planar/patch.hpp"

namespace lktrack::planar {

/// One patch's match, and how much it is believed.
struct Measurement {
  const Patch* patch = nullptr;
  Point shift;
  double weight = 0;
  double tail = 0;  ///< The share of Huber's weight that it keeps where Tukey's loss would give it less.
};

/// The small homography of the plane's coordinates that moves the patches to their matches.
struct Fit {
  Homography update = Homography::eye();
  double tolerance = 0;           ///< In samples.
  std::vector<double> agreement;  ///< Of each measurement with it, from 0 to 1.
  cv::Matx<double, 8, 8> covariance;

  /// The covariance of where `update` puts a point.
  cv::Matx22d covariance_at(const Point& point) const;
};

/// Reweighted least squares with Tukey's loss, whose scale shrinks to the measurements' own scatter.
Fit fit_roughly(const std::vector<Measurement>& measurements, const Options& options);

/// The same from where a rough fit ended, for new weights.
Fit refine_fit(const std::vector<Measurement>& measurements, const Fit& rough, const Options& options);

}  // namespace lktrack::planar
