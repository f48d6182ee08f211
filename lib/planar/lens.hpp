#pragma once

#include <optional>

#include "camera/camera.hpp"
#include "planar/homography.hpp"

namespace lktrack::planar {

/// Between the picture's pixels and *ideal* pixels, those of a pinhole camera, in which a plane moves by
/// homographies. Without a camera the two are the same.
///
/// A lens's polynomial folds back outside the picture, where corners may lie. So beyond the picture this
/// model goes on in straight lines from the centre.
class Lens {
 public:
  explicit Lens(const std::optional<Camera>& camera = {});

  Point to_pixel(const Point& ideal) const { return camera_ ? distorted(ideal) : ideal; }
  Point to_ideal(const Point& pixel) const;

  /// d to_pixel / d ideal.
  cv::Matx22d d_pixel_d_ideal(const Point& ideal) const;

 private:
  Point distorted(const Point& ideal) const;

  std::optional<Camera> camera_;
  double max_radius_ = 0;  ///< Of normalised points, up to which the camera's own model is used.
};

}  // namespace lktrack::planar
