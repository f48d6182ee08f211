#pragma once

// The families of calibration files. Each function throws Invalid for a file of its family that is wrong.

#include <optional>
#include <span>

#include "camera/camera.hpp"
#include "io/calibration/document.hpp"
#include "io/calibration/stereo.hpp"

namespace lktrack::io::calibration {

/// OpenCV, ROS, Kalibr, Basalt, EuRoC, ORB-SLAM, nerfstudio and Gyroflow: the first camera in the document.
/// Doubts are added to `notes`, worded as Invalid's messages are.
std::optional<Camera> camera_in_document(const Entry& root, std::vector<std::string>& notes);

// These return nothing for a file of another family.
std::vector<Camera> colmap_cameras(std::string_view text);
std::vector<Camera> kitti_cameras(std::string_view text);
std::vector<Camera> bare_matrix_cameras(std::string_view text);

/// A file of any family. Throws Invalid unless it has a camera.
std::vector<Camera> cameras_in_text(std::string_view text, std::vector<std::string>& notes);
/// Nothing unless the text is lines of numbers. Any other is for parse_document().
std::vector<Camera> cameras_in_lines(std::string_view text);
Entry parse_document(std::string_view text);
void check_values(const Camera& camera);

/// The stereo pair of one or two documents. Nothing unless they have two cameras or a baseline.
std::optional<StereoPair> pair_in_documents(const Entry& first, const Entry* second,
                                            std::vector<std::string>& notes);
/// Nothing for a file of another family, or with only one camera.
std::vector<StereoPair> kitti_pairs(std::string_view text);

/// From a rotation as 3×3 or as a vector, and a translation.
SE3d pose_from_parts(std::span<const double> rotation, std::span<const double> translation);
/// Of P = K·[I | t].
Vec3d projection_offset(std::span<const double> matrix);

/// From K as 3×3 (also transposed, as MATLAB has it), or the left of a 3×4 or 4×4 matrix.
std::optional<Camera> camera_from_matrix(std::span<const double> matrix);

/// Sets the model and its coefficients. Without any, or with all of them zero, a camera is a pinhole.
void set_distortion(Camera& camera, std::span<const double> coefficients, bool fisheye);

void set_size(Camera& camera, double width, double height);

}  // namespace lktrack::io::calibration
