#include "export/masks/movers.hpp"

#include <algorithm>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "math/statistics.hpp"

namespace lktrack::exports {
namespace {

cv::Mat morphed(const cv::Mat& mask, cv::MorphTypes operation, int radius) {
  cv::Mat result;
  cv::morphologyEx(mask, result, operation,
                   cv::getStructuringElement(cv::MORPH_ELLIPSE, {2 * radius + 1, 2 * radius + 1}));
  return result;
}

/// About how many of the marks lie within `radius` of each pixel.
cv::Mat count_nearby(const cv::Mat& marks, double radius) {
  cv::Mat density;
  cv::GaussianBlur(marks, density, {}, radius, radius, cv::BORDER_REFLECT);
  return density * (2 * std::numbers::pi * radius * radius);
}

/// The weight of the tracks around each pixel.
struct TrackVotes {
  cv::Mat moving, still;
  cv::Mat moving_widely;  ///< Over an area in which a real mover has several tracks.
};

TrackVotes count_votes(cv::Size size, const std::vector<JudgedTrack>& tracks) {
  constexpr double proven_frames = 12;  // A shorter track can fit a fixed point by chance.
  // In multiples of the scene's error. A track that slides along an edge misses by less than a mover's. A far
  // wall can stand as still in the picture as an overlay does, but it fits a fixed point.
  constexpr double clear_miss = 20, clear_overlay_miss = 6;
  std::vector<double> errors;
  for (const auto& [pixel, track] : tracks) {
    if (track->role == TrackRole::scene) errors.push_back(track->rmse);
  }
  const double scene_error = std::max(median(errors), 0.01);
  cv::Mat_<float> moving(size, 0), still(size, 0);
  for (const auto& [pixel, track] : tracks) {
    if (track->role == TrackRole::scene) still(pixel) += std::min(track->observations / proven_frames, 1.0);
    if (track->role != TrackRole::moving && track->role != TrackRole::overlay) continue;
    const double clear = scene_error * (track->role == TrackRole::moving ? clear_miss : clear_overlay_miss);
    moving(pixel) += std::min(std::pow(track->rmse / clear, 2), 1.0);
  }
  // Near tracks decide, and farther ones only where there are none.
  constexpr double near_radius = 5, wide_radius = 16, wide_weight = 0.05;
  const cv::Mat widely = count_nearby(moving, wide_radius);
  return {count_nearby(moving, near_radius) + wide_weight * widely,
          count_nearby(still, near_radius) + wide_weight * count_nearby(still, wide_radius), widely};
}

/// The connected parts of `mask` that `is_wanted` takes, given their areas and how many pixels of
/// `marks` they hold.
template <class Predicate>
cv::Mat parts_where(const cv::Mat& mask, const cv::Mat_<std::uint8_t>& marks, Predicate is_wanted) {
  cv::Mat_<int> labels;
  const int count = cv::connectedComponents(mask, labels, 4);
  std::vector<int> areas(count), marked(count);
  for (int i = 0; i < static_cast<int>(labels.total()); ++i) {
    ++areas[labels(i)];
    marked[labels(i)] += marks(i) != 0;
  }
  cv::Mat_<std::uint8_t> parts(mask.size());
  for (int i = 0; i < static_cast<int>(labels.total()); ++i)
    parts(i) = labels(i) > 0 && is_wanted(areas[labels(i)], marked[labels(i)]) ? 255 : 0;
  return parts;
}

/// Regions that mismatch in a core wider than a depth edge does, and that no tracks of the scene contradict.
cv::Mat changed_regions(const cv::Mat& ratio, const TrackVotes& votes) {
  const cv::Mat lead_of_still = votes.still - votes.moving;
  const cv::Mat cores = morphed(ratio > 1, cv::MORPH_OPEN, 4) & (lead_of_still < 2);
  const cv::Mat fringes = (ratio > 0.8) & (lead_of_still < 1);
  return parts_where(morphed(cores | fringes, cv::MORPH_OPEN, 1), cores,
                     [](int, int core_pixels) { return core_pixels > 0; });
}

/// A plain part of a mover matches anywhere, and leaves a hole. A real gap has tracks of the scene in it.
cv::Mat plain_holes(const cv::Mat& movers, const std::vector<JudgedTrack>& tracks) {
  cv::Mat_<std::uint8_t> still(movers.size(), 0);
  for (const auto& [pixel, track] : tracks) still(pixel) |= track->role == TrackRole::scene;
  const int largest = movers.size().area() / 20;
  return parts_where(~movers, still,
                     [&](int area, int still_tracks) { return area < largest && still_tracks < 3; });
}

}  // namespace

cv::Mat find_movers(const Mismatch& mismatch, const std::vector<JudgedTrack>& tracks) {
  const TrackVotes votes = count_votes(mismatch.ratio.size(), tracks);
  cv::Mat movers =
      changed_regions(mismatch.ratio, votes) | ((votes.moving > votes.still) & (votes.moving_widely > 3));
  movers |= morphed(movers, cv::MORPH_DILATE, 8) & mismatch.unjudged;  // Out to the picture's edge.
  movers = morphed(movers, cv::MORPH_CLOSE, 7);
  return morphed(movers | plain_holes(movers, tracks), cv::MORPH_DILATE, 1);
}

}  // namespace lktrack::exports
