#include "planar/search.hpp"

#include <opencv2/calib3d.hpp>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

namespace lktrack::planar {
namespace {

constexpr double thumbnail_step = 2.0 / 32;  ///< In the plane's coordinates.
constexpr int thumbnail_reach = 48;

/// The plane's bounds with a little of its outline, but not what lies far from its visible part.
cv::Size thumbnail_size(const Quad& corners) {
  Point reach;
  for (const Point& corner : corners)
    for (int i = 0; i < 2; ++i) reach[i] += std::min(std::abs(corner[i]), 2.0) / 4;
  return {2 * cvRound(reach[0] / thumbnail_step) + 4, 2 * cvRound(reach[1] / thumbnail_step) + 4};
}

}  // namespace

Search::Search(const Target& target, const View& key, const Lens& lens, const Options& options)
    : target_(target),
      lens_(lens),
      options_(options),
      references_{{key, target.key_from_plane}},
      key_thumbnail_(thumbnail(key, target.key_from_plane, thumbnail_size(target.corners))) {}

cv::Mat Search::thumbnail(const View& view, const Homography& pose, cv::Size size) const {
  const int level = view.level_for(thumbnail_step * std::sqrt(std::abs(cv::determinant(jacobian(pose, {})))));
  cv::Mat_<cv::Vec2f> places(size, {-1, -1});
  for (int row = 0; row < size.height; ++row) {
    for (int column = 0; column < size.width; ++column) {
      const Point p = Point{column - (size.width - 1) / 2.0, row - (size.height - 1) / 2.0} * thumbnail_step;
      if (depth(pose, p) > 0.01) places(row, column) = lens_.to_pixel(transfer(pose, p)) / (1 << level);
    }
  }
  cv::Mat small, smooth;
  cv::remap(view.level(level), small, places, cv::noArray(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  // Without its slow changes, which light and cover would dominate.
  small.convertTo(small, CV_32F);
  cv::blur(small, smooth, {9, 9});
  return small - smooth;
}

std::vector<Homography> Search::shifts(const View& view, const Homography& pose) const {
  if (!target_.is_possible(pose)) return {};
  const cv::Size size = key_thumbnail_.size() + cv::Size(2 * thumbnail_reach, 2 * thumbnail_reach);
  cv::Mat scores;
  cv::matchTemplate(thumbnail(view, pose, size), key_thumbnail_, scores, cv::TM_CCOEFF_NORMED);
  std::vector<Homography> poses;
  double least = 0.2;
  while (poses.size() < 5) {
    double score = 0;
    cv::Point peak;
    cv::minMaxLoc(scores, nullptr, &score, nullptr, &peak);
    if (!(score > least)) break;
    least = std::max(least, 0.6 * score);
    poses.push_back(pose *
                    scaling(1, Point(peak.x - thumbnail_reach, peak.y - thumbnail_reach) * thumbnail_step));
    cv::circle(scores, peak, 3, -1, cv::FILLED);
  }
  return poses;
}

Search::Features Search::describe(const View& view, const cv::Rect& region, int side) const {
  Features features;
  if (std::min(region.width, region.height) < 8) return features;
  // SIFT doubles its input, so half the size keeps the detail that is asked for.
  const double scale = std::min(1.0, 0.5 * side / std::max(region.width, region.height));
  cv::Mat reduced;
  cv::resize(view.level(0)(region), reduced, {}, scale, scale, cv::INTER_AREA);
  if (std::min(reduced.cols, reduced.rows) < 8) return features;
  std::vector<cv::KeyPoint> keypoints;
  cv::Mat descriptors;
  cv::SIFT::create(1500, 3, 0.02)->detectAndCompute(reduced, cv::noArray(), keypoints, descriptors);
  for (int i = 0; const cv::KeyPoint& keypoint : keypoints) {
    const Point pixel{region.x + (keypoint.pt.x + 0.25) / scale - 0.5,
                      region.y + (keypoint.pt.y + 0.25) / scale - 0.5};
    const cv::Mat descriptor = descriptors.row(i++);
    if (!view.shows(pixel)) continue;
    features.points.push_back(lens_.to_ideal(pixel));
    features.descriptors.push_back(descriptor);
  }
  return features;
}

Search::Features Search::describe_plane(const Reference& reference) const {
  const double margin = 2 * options_.margin;
  const cv::Size size = reference.view.size();
  std::vector<cv::Point2f> bounds;
  for (const Point& corner : target_.corners) {
    const Point pixel = lens_.to_pixel(transfer(reference.pose, corner));
    bounds.emplace_back(std::clamp<double>(pixel[0], 0, size.width),
                        std::clamp<double>(pixel[1], 0, size.height));
  }
  const cv::Rect box = cv::boundingRect(bounds);
  const int around = std::max(box.width, box.height) / 4;
  const cv::Rect region = (box - cv::Point(around, around)) + cv::Size(2 * around, 2 * around);
  const Features all = describe(reference.view, region & cv::Rect({}, size), options_.search_side);
  const Homography plane_from_ideal = reference.pose.inv();
  Features features;
  for (int i = 0; i < std::ssize(all.points); ++i) {
    const Point point = transfer(plane_from_ideal, all.points[i]);
    if (distance_outside(target_.corners, point) > margin) continue;
    features.points.push_back(point);
    features.descriptors.push_back(all.descriptors.row(i));
  }
  return features;
}

std::vector<Homography> Search::anywhere(const View& view) {
  const Features seen = describe(view, {{}, view.size()}, options_.search_side);
  if (seen.points.size() < 4) return {};
  const double tolerance = 0.006 * std::max(view.size().width, view.size().height);
  std::vector<Homography> poses;
  for (Reference& reference : references_) {
    if (!reference.features) reference.features = describe_plane(reference);
    const Features& known = *reference.features;
    if (known.points.size() < 4) continue;
    std::vector<std::vector<cv::DMatch>> matches;
    cv::BFMatcher().knnMatch(known.descriptors, seen.descriptors, matches, 2);
    std::vector<cv::Point2f> from, to;
    for (const std::vector<cv::DMatch>& pair : matches) {
      if (pair[0].distance > 0.8 * pair[1].distance) continue;  // Lowe's ratio test.
      from.emplace_back(cv::Point2d(known.points[pair[0].queryIdx]));
      to.emplace_back(cv::Point2d(seen.points[pair[0].trainIdx]));
    }
    if (from.size() < 4) continue;
    // A few matches fix an affine map better than a homography.
    if (const cv::Mat full = cv::findHomography(from, to, cv::RANSAC, tolerance, cv::noArray(), 500);
        !full.empty())
      poses.emplace_back(full);
    if (const cv::Mat affine = cv::estimateAffine2D(from, to, cv::noArray(), cv::RANSAC, 2 * tolerance, 500);
        !affine.empty())
      std::copy_n(affine.ptr<double>(), 6, poses.emplace_back(Homography::eye()).val);
  }
  return poses;
}

void Search::remember(const View& view, const Homography& pose) {
  if (references_.size() > 1) references_.pop_back();
  references_.push_back({view, pose});
}

}  // namespace lktrack::planar
