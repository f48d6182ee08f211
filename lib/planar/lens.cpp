#include "planar/lens.hpp"

#include "camera/projection.hpp"

namespace lktrack::planar {

Lens::Lens(const std::optional<Camera>& camera) {
  if (!camera || camera->model == CameraModel::pinhole) return;
  camera_ = camera;
  const double farthest = std::hypot(std::max(camera->cx, camera->width - camera->cx) / camera->fx,
                                     std::max(camera->cy, camera->height - camera->cy) / camera->fy);
  constexpr double step = 0.01, widest = 10, least_slope = 0.01;  // tan 84° is 10.
  double reached = 0;
  for (max_radius_ = step; max_radius_ < widest && reached < 1.1 * farthest; max_radius_ += step) {
    const double next = distort(*camera, {max_radius_ + step, 0}).point[0];
    if (next - reached < least_slope * step) break;
    reached = next;
  }
}

Point Lens::distorted(const Point& ideal) const {
  if (!camera_) return ideal;
  const Camera& camera = *camera_;
  const Point p{(ideal[0] - camera.cx) / camera.fx, (ideal[1] - camera.cy) / camera.fy};
  const double beyond = std::max(length(p) / max_radius_, 1.0);
  const Vec2d q = beyond * distort(camera, {p[0] / beyond, p[1] / beyond}).point;
  return {camera.fx * q[0] + camera.cx, camera.fy * q[1] + camera.cy};
}

cv::Matx22d Lens::d_pixel_d_ideal(const Point& ideal) const {
  if (!camera_) return cv::Matx22d::eye();
  constexpr double step = 0.01;
  const Point here = distorted(ideal);
  const Point x = (distorted(ideal + Point{step, 0}) - here) / step;
  const Point y = (distorted(ideal + Point{0, step}) - here) / step;
  return {x[0], y[0], x[1], y[1]};
}

// Newton's method, with steps that are halved until they help.
Point Lens::to_ideal(const Point& pixel) const {
  Point ideal = pixel;
  for (int iteration = 0; iteration < 30; ++iteration) {
    const Point miss = pixel - to_pixel(ideal);
    if (length(miss) < 1e-6) break;
    Point step = d_pixel_d_ideal(ideal).inv() * miss;
    for (int halving = 0; halving < 10 && length(pixel - to_pixel(ideal + step)) >= length(miss); ++halving)
      step /= 2;
    ideal += step;
  }
  return ideal;
}

}  // namespace lktrack::planar
