#include "export/masks/plane_sweep.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "math/statistics.hpp"

namespace lktrack::exports {
namespace {

constexpr int match_window = 7;
constexpr double preferred_parallax = 32;  // Pixels. More would distort a slanted surface's window too much.
/// With frames on one side only, a wider band behind each edge would be hidden there, and pass for a mover.
constexpr double one_sided_parallax = 6;
constexpr double most_planes = 48;
constexpr double brightness_change = 0.08;  // As a share, from exposure, vignetting or gloss.

cv::Mat window_mean(const cv::Mat& values) {
  cv::Mat mean;
  cv::blur(values, mean, {match_window, match_window});
  return mean;
}

Mat3d intrinsic_matrix(const Camera& camera) {
  return {camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1};
}

/// `other` as `view` would see it if everything lay on a plane square to its axis: H = K'·(R + ρ·t·zᵀ)·K⁻¹.
/// What `other` does not see is hugely negative.
cv::Mat warped_by_plane(const Thumbnail& view, const Thumbnail& other, double inverse_depth) {
  const SE3d motion = inverse(other.world_from_camera) * view.world_from_camera;
  const Camera& k = view.camera;
  const Mat3d rays{1 / k.fx, 0, -k.cx / k.fx, 0, 1 / k.fy, -k.cy / k.fy, 0, 0, 1};
  const Mat3d plane =
      to_matrix3(motion.rotation) + motion.translation * transpose(Vec3d{0, 0, inverse_depth});
  const Mat3d homography = intrinsic_matrix(other.camera) * plane * rays;
  cv::Mat warped;
  cv::warpPerspective(other.gray, warped, cv::Matx33d(&homography[0]), view.gray.size(),
                      cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_CONSTANT, -1e6);
  return warped;
}

/// Two gray levels of noise, and half a pixel of misalignment.
cv::Mat expected_difference(const cv::Mat& gray) {
  cv::Mat dx, dy, slope;
  cv::Sobel(gray, dx, -1, 1, 0, 3, 1.0 / 8);
  cv::Sobel(gray, dy, -1, 0, 1, 3, 1.0 / 8);
  cv::magnitude(dx, dy, slope);
  return 2 + 0.5 * window_mean(slope);
}

}  // namespace

Mismatch sweep_planes(const Thumbnail& view, std::span<const Thumbnail> earlier,
                      std::span<const Thumbnail> later, double largest_inverse_depth) {
  const auto parallax = [&](const Thumbnail& other) {
    return view.camera.fx * largest_inverse_depth *
           norm(other.world_from_camera.translation - view.world_from_camera.translation);
  };
  const double widest = earlier.empty() || later.empty() ? one_sided_parallax : preferred_parallax;
  const cv::Mat brighter = brightness_change * window_mean(view.gray), darker = -brighter;
  cv::Mat best(view.gray.size(), CV_32F, 255.0), unjudged(view.gray.size(), CV_8U, 255.0);
  for (const std::span<const Thumbnail> side : {earlier, later}) {
    if (side.empty()) continue;
    // The farther in time, the more a slow mover shows.
    const Thumbnail* other = side.data();
    for (const Thumbnail& candidate : side) {
      if (parallax(candidate) <= widest) other = &candidate;
    }
    const int planes = static_cast<int>(std::min(std::ceil(parallax(*other)), most_planes));
    cv::Mat unseen = cv::Mat::zeros(view.gray.size(), CV_8U);
    for (int plane = 0; plane <= planes; ++plane) {
      const cv::Mat difference =
          warped_by_plane(view, *other, largest_inverse_depth * plane / std::max(planes, 1)) - view.gray;
      cv::Mat offset = window_mean(difference), rest;
      unseen.setTo(255, offset < -256);
      cv::max(offset, darker, offset);
      cv::min(offset, brighter, offset);
      cv::absdiff(difference, offset, rest);
      cv::min(best, window_mean(rest), best);
    }
    cv::dilate(unseen, unseen, cv::Mat::ones(match_window, match_window, CV_8U));
    cv::bitwise_and(unjudged, unseen, unjudged);
  }
  cv::Mat ratio = best / expected_difference(view.gray);
  ratio.setTo(0, unjudged);
  // Blur, noise and a rolling shutter raise the whole frame's errors.
  return {ratio / std::max(0.8, 3 * median({ratio.begin<float>(), ratio.end<float>()})), unjudged};
}

}  // namespace lktrack::exports
