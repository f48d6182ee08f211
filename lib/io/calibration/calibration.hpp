#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "camera/camera.hpp"

namespace lktrack::io {

inline constexpr std::size_t max_calibration_bytes = 16 << 20;

/// What a calibration file says about its first camera.
struct Calibration {
  std::string name;  ///< The file, for messages.
  /// The size is 0×0 where the file gives none. Cameras after the first describe the same lens at other
  /// sizes, such as KITTI's rectified images.
  std::vector<Camera> cameras;
  std::vector<std::string> notes{};  ///< For the user: what was assumed in reading it.
};

/// The clip that a calibration is to describe, as in video::ClipInfo: the upright size and pixel aspect,
/// and how the stored picture was turned to get there.
struct ClipGeometry {
  int width = 0;
  int height = 0;
  int rotation = 0;
  bool mirrored = false;
  double pixel_aspect = 1;
};

struct FittedCamera {
  Camera camera;                   ///< For the clip's upright frames.
  std::vector<std::string> notes;  ///< For the user: it was scaled or turned, or looks wrong.
};

/// Reads OpenCV (YAML, XML, JSON), ROS, Kalibr, Basalt, EuRoC, KITTI, COLMAP, ORB-SLAM, nerfstudio and
/// Gyroflow files, and a bare K matrix. The contents decide the format, not the name. Throws InputError.
Calibration read_calibration(const std::filesystem::path& file);
Calibration parse_calibration(std::string_view text, const std::string& name);

/// Scales a calibration whose shape matches the clip's, and turns one made for the stored picture of a
/// rotated clip. Otherwise throws an InputError with both sizes.
FittedCamera fit_calibration(const Calibration& calibration, const ClipGeometry& clip);

/// OpenCV YAML that parse_calibration reads back exactly.
std::string format_calibration(const Camera& camera);

/// The coefficients in use, in OpenCV's order: none for a pinhole, 4 for a fisheye, otherwise 5 or 8.
std::vector<double> distortion_coefficients(const Camera& camera);

}  // namespace lktrack::io
