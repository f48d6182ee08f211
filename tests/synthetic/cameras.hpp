#pragma once

#include <array>

#include "camera/camera.hpp"

namespace lktrack::test {

inline constexpr Camera pinhole_camera{CameraModel::pinhole, 640, 480, 520, 515, 322, 236};
inline constexpr Camera barrel_camera{
    CameraModel::opencv, 640, 480, 460, 458, 315, 245, {-0.28, 0.074, 2e-3, -1e-3, 0.01}};
inline constexpr Camera rational_camera{
    CameraModel::opencv, 640, 480, 600, 601, 320, 240, {0.3, -0.07, -3e-4, 2e-4, -0.003, 0.7, -0.03, -0.02}};
inline constexpr Camera fisheye_camera{CameraModel::fisheye,        640, 480, 330, 330, 318, 243,
                                       {0.03, -0.01, 0.004, -0.001}};
/// It sees 230° across.
inline constexpr Camera wide_fisheye_camera{CameraModel::fisheye, 800, 800, 200, 201, 398, 403,
                                            {0.004, -0.001}};

inline constexpr std::array every_kind_of_camera{pinhole_camera, barrel_camera, rational_camera,
                                                 fisheye_camera};

}  // namespace lktrack::test
