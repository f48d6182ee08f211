#pragma once

// The families of calibration files. Each function throws Invalid for a file of its family that is wrong.

#include <optional>
#include <span>

#include "camera/camera.hpp"
#include "io/calibration/document.hpp"

namespace lktrack::io::calibration {

/// OpenCV, ROS, Kalibr, Basalt, EuRoC, ORB-SLAM, nerfstudio and Gyroflow: the first camera in the document.
/// Doubts are added to `notes`, worded as Invalid's messages are.
std::optional<Camera> camera_in_document(const Entry& root, std::vector<std::string>& notes);

// These return nothing for a file of another family.
std::vector<Camera> colmap_cameras(std::string_view text);
std::vector<Camera> kitti_cameras(std::string_view text);
std::vector<Camera> bare_matrix_cameras(std::string_view text);

/// From K as 3×3 (also transposed, as MATLAB has it), or the left of a 3×4 or 4×4 matrix.
std::optional<Camera> camera_from_matrix(std::span<const double> matrix);

/// Sets the model and its coefficients. Without any, or with all of them zero, a camera is a pinhole.
void set_distortion(Camera& camera, std::span<const double> coefficients, bool fisheye);

void set_size(Camera& camera, double width, double height);

}  // namespace lktrack::io::calibration
