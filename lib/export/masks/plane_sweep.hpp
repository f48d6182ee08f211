#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

#include "camera/camera.hpp"
#include "math/se3.hpp"

namespace lktrack::exports {

/// A small, undistorted frame. The lengths in pixels that find movers suit about 320×180.
struct Thumbnail {
  cv::Mat gray;  ///< Of floats, and slightly blurred.
  Camera camera;
  SE3d world_from_camera;
};

/// How badly a still scene explains each pixel.
struct Mismatch {
  cv::Mat ratio;     ///< To what noise and small errors of the solve would give. Above 1 is a real change.
  cv::Mat unjudged;  ///< Set where the pixel may have left the picture on both sides. Its ratio is 0.
};

/// Tries every depth from infinity to `1/largest_inverse_depth`, in one earlier and one later frame, and
/// keeps each pixel's best match. So what is hidden in one of them still matches. Each list is nearest first.
Mismatch sweep_planes(const Thumbnail& view, std::span<const Thumbnail> earlier,
                      std::span<const Thumbnail> later, double largest_inverse_depth);

}  // namespace lktrack::exports
