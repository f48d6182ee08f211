#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>

#include "camera/camera.hpp"
#include "math/rotation.hpp"

namespace lktrack::exports {

/// The same size, focal length and principal point, without the distortion.
inline Camera without_distortion(const Camera& lens) {
  return {CameraModel::pinhole, lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy};
}

/// The widest centred pinhole camera, of the same size, whose every pixel the lens sees. Splatting would
/// model black borders as part of the scene.
Camera inscribed_pinhole(const Camera& lens);

/// Where the ray through a pixel of one camera meets another at the same place. Nothing past the fold of
/// either lens model.
std::optional<Vec2d> transfer_pixel(const Camera& from, const Camera& to, const Vec2d& pixel);

/// Resamples pictures for a pinhole camera, and keeps its map while the cameras stay the same.
class Undistorter {
 public:
  /// What fills the pixels that the lens did not see.
  enum class Border : std::uint8_t { repeated, black };

  explicit Undistorter(Border border = Border::repeated) : border_(border) {}

  /// It shares its pixels with `picture` where nothing needs correcting.
  cv::Mat resample(const cv::Mat& picture, const Camera& lens, const Camera& pinhole);
  /// As a JPEG file.
  std::string undistort(const cv::Mat& picture, const Camera& lens, const Camera& pinhole);

 private:
  Border border_;
  std::array<double, 2> focals_{};
  cv::Mat map_, unseen_;
};

/// Cuts a 360° picture into the pinhole views of a cube: front, right, back, left, up and down.
class CubeFaces {
 public:
  static constexpr int count = 6;

  /// 90° across, and in its middle as sharp as the sphere.
  static Camera camera(const Camera& sphere);
  static Quaterniond sphere_from_face(int face);

  /// As a JPEG file.
  std::string cut(const cv::Mat& picture, const Camera& sphere, int face);

 private:
  std::array<cv::Mat, count> maps_;
};

}  // namespace lktrack::exports
