#pragma once

#include <optional>

#include "camera/rig_camera.hpp"
#include "io/calibration/calibration.hpp"

namespace lktrack::io {

struct StereoPair {
  Camera left;
  Camera right;
  std::optional<SE3d> right_from_left;  ///< In the file's unit of length.
};

/// What one or two calibration files say about a stereo pair.
struct StereoCalibration {
  std::string name;  ///< The files, for messages.
  /// Pairs after the first are the same cameras at another size, such as KITTI's rectified images. Where the
  /// files have only one camera, it stands for both.
  std::vector<StereoPair> pairs;
  std::vector<std::string> notes{};
};

struct FittedPair {
  Camera left;
  RigCamera right;  ///< Mounted on the left camera, in metres.
  std::vector<std::string> notes;
};

/// Reads Kalibr, EuRoC, OpenCV, ROS, ORB-SLAM and KITTI files. `second` is empty, or has the right camera or
/// the pose between the two. Throws InputError.
StereoCalibration read_stereo_calibration(const std::filesystem::path& first,
                                          const std::filesystem::path& second);
StereoCalibration parse_stereo_calibration(std::string_view first, std::optional<std::string_view> second,
                                           const std::string& name);

/// Fits both cameras as fit_calibration does. A `baseline` in metres replaces the length of the files' own.
/// Where they have none, it says that the pair is rectified. Throws InputError.
FittedPair fit_stereo_calibration(const StereoCalibration& calibration, const ClipGeometry& clip,
                                  std::optional<double> baseline);

/// The right camera of a rectified pair, seen from the left one.
inline SE3d rectified_mount(double baseline) {
  return {{}, {-baseline, 0, 0}};
}

}  // namespace lktrack::io
