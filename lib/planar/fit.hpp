#pragma once

#include <vector>

#include "planar/patch.hpp"

namespace lktrack::planar {

/// One patch's match, and how much it is believed.
struct Measurement {
  const Patch* patch = nullptr;
  Point shift;
  double weight = 0;
};

/// The small homography of the plane's coordinates that moves the patches to their matches.
struct Fit {
  Homography update = Homography::eye();
  std::vector<double> agreement;  ///< Of each measurement with it, from 0 to 1.
  cv::Matx<double, 8, 8> covariance;

  /// The covariance of where `update` puts a point.
  cv::Matx22d covariance_at(const Point& point) const;
};

/// Reweighted least squares with Tukey's loss, whose scale shrinks to the measurements' own scatter.
Fit fit_update(const std::vector<Measurement>& measurements, const Options& options);

}  // namespace lktrack::planar
