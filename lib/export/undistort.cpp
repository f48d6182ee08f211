#include "export/undistort.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "camera/rays.hpp"

namespace lktrack::exports {
namespace {

bool sees_whole_border(const Camera& lens, const Camera& pinhole) {
  constexpr int steps = 32;
  constexpr double slack = 0.5;  // A pixel reaches this far past its centre.
  const double right = lens.width - 1, bottom = lens.height - 1;
  for (int step = 0; step <= steps; ++step) {
    const double x = right * step / steps, y = bottom * step / steps;
    for (const Vec2d& pixel : {Vec2d{x, 0}, Vec2d{x, bottom}, Vec2d{0, y}, Vec2d{right, y}}) {
      const std::optional<Vec2d> seen = transfer_pixel(pinhole, lens, pixel);
      if (!seen || std::min((*seen)[0], (*seen)[1]) < -slack || (*seen)[0] > right + slack ||
          (*seen)[1] > bottom + slack) {
        return false;
      }
    }
  }
  return true;
}

std::string as_jpeg(const cv::Mat& picture) {
  std::vector<std::uint8_t> bytes;
  cv::imencode(".jpg", picture, bytes, {cv::IMWRITE_JPEG_QUALITY, 95});
  return {bytes.begin(), bytes.end()};
}

}  // namespace

Camera inscribed_pinhole(const Camera& lens) {
  const auto zoomed = [&](double zoom) {
    return centred_camera(lens.width, lens.height, zoom * lens.fx, lens.fy / lens.fx);
  };
  // Where nothing needs correcting, the pixels stay as they are.
  if (sees_whole_border(lens, zoomed(1)) && !sees_whole_border(lens, zoomed(0.995))) return zoomed(1);
  // A fisheye sees more than a pinhole can usefully show: stop before the centre loses half its detail.
  double too_wide = 0.6, fits = 4;
  for (int step = 0; step < 20; ++step) {
    const double middle = (too_wide + fits) / 2;
    (sees_whole_border(lens, zoomed(middle)) ? fits : too_wide) = middle;
  }
  return zoomed(fits);
}

std::optional<Vec2d> transfer_pixel(const Camera& from, const Camera& to, const Vec2d& pixel) {
  Vec3d ray;
  if (!unproject(from, pixel, ray)) return std::nullopt;
  const auto [point, slope, d_k1, d_k2] = distort(to, {ray[0], ray[1]});
  if (!(slope[0] * slope[3] > slope[1] * slope[2] && slope[0] + slope[3] > 0)) return std::nullopt;
  return Vec2d{to.fx * point[0] + to.cx, to.fy * point[1] + to.cy};
}

cv::Mat Undistorter::resample(const cv::Mat& picture, const Camera& lens, const Camera& pinhole) {
  const cv::Size size(pinhole.width, pinhole.height);
  if (lens.model == CameraModel::pinhole && lens.fx == pinhole.fx && lens.cx == pinhole.cx &&
      lens.cy == pinhole.cy && picture.size() == size) {
    return picture;
  }
  if (focals_ != std::array{lens.fx, pinhole.fx}) {
    focals_ = {lens.fx, pinhole.fx};
    map_.create(size, CV_32FC2);
    map_.forEach<cv::Vec2f>([&](cv::Vec2f& source, const int* at) {
      const Vec2d pixel = transfer_pixel(pinhole, lens, {1.0 * at[1], 1.0 * at[0]}).value_or(Vec2d{-9, -9});
      source = cv::Vec2d(pixel[0], pixel[1]);
    });
    if (border_ == Border::black) {
      cv::inRange(map_, cv::Scalar(-0.5, -0.5), cv::Scalar(lens.width - 0.5, lens.height - 0.5), unseen_);
      cv::bitwise_not(unseen_, unseen_);
    }
  }
  // A constant border would darken the outermost pixels that were seen.
  cv::Mat result;
  cv::remap(picture, result, map_, cv::noArray(), cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  if (border_ == Border::black) result.setTo(0, unseen_);
  return result;
}

std::string Undistorter::undistort(const cv::Mat& picture, const Camera& lens, const Camera& pinhole) {
  return as_jpeg(resample(picture, lens, pinhole));
}

Camera CubeFaces::camera(const Camera& sphere) {
  const int half = std::max(static_cast<int>(sphere.fx), 1);
  return centred_camera(2 * half, 2 * half, half);
}

Quaterniond CubeFaces::sphere_from_face(int face) {
  const Vec3d degrees = face < 4 ? Vec3d{0, 90.0 * face, 0} : Vec3d{face == 4 ? 90.0 : -90.0, 0, 0};
  return from_rotation_vector(to_radians(1) * degrees);
}

std::string CubeFaces::cut(const cv::Mat& picture, const Camera& sphere, int face) {
  constexpr int rim = 2;  // Of the cubic filter, which must wrap around the seam but not from pole to pole.
  cv::Mat& map = maps_.at(face);
  if (map.empty()) {
    const Camera pinhole = camera(sphere);
    const Quaterniond turn = sphere_from_face(face);
    map.create(pinhole.height, pinhole.width, CV_32FC2);
    map.forEach<cv::Vec2f>([&](cv::Vec2f& source, const int* at) {
      const Vec2d pixel =
          pixel_of_ray(sphere, rotate_unit(turn, Vec3d{at[1] - pinhole.cx, at[0] - pinhole.cy, pinhole.fx}));
      source = cv::Vec2d(pixel[0],
                         std::clamp(pixel[1], rim - 1.0, std::max(sphere.height - rim - 1e-3, rim - 1.0)));
    });
  }
  cv::Mat view;
  cv::remap(picture, view, map, cv::noArray(), cv::INTER_CUBIC, cv::BORDER_WRAP);
  return as_jpeg(view);
}

}  // namespace lktrack::exports
