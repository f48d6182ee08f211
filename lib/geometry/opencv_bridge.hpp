#pragma once

#include <opencv2/core.hpp>

#include "math/se3.hpp"

namespace lktrack::geometry {

inline Vec3d vector_from_opencv(const cv::Vec3d& v) {
  return {v[0], v[1], v[2]};
}

inline Quaterniond rotation_from_opencv(const cv::Matx33d& m) {
  Mat3d matrix;
  std::copy_n(m.val, 9, matrix.values);
  return from_matrix(matrix);
}

}  // namespace lktrack::geometry
