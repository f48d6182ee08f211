#include "slam/loop_closing/place_recognition.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

#include "camera/projection.hpp"

namespace lktrack::slam {
namespace {

constexpr int coverage_cells = 5;

/// Finds the keypoints near a pixel.
class KeypointGrid {
 public:
  KeypointGrid(const Camera& camera, const Keypoints& keypoints, double radius)
      : cell_(std::max(2 * radius, camera.width / 64.0)),
        columns_(static_cast<int>(camera.width / cell_) + 1),
        rows_(static_cast<int>(camera.height / cell_) + 1),
        first_(columns_ * rows_, -1),
        next_(keypoints.size()) {
    for (int i = 0; i < std::ssize(keypoints); ++i) {
      next_[i] = std::exchange(
          first_[cell_of(keypoints[i].y, rows_) * columns_ + cell_of(keypoints[i].x, columns_)], i);
    }
  }

  template <class Visit>
  void for_each_near(const Vec2d& pixel, double radius, Visit visit) const {
    const int left = cell_of(pixel[0] - radius, columns_), right = cell_of(pixel[0] + radius, columns_);
    const int top = cell_of(pixel[1] - radius, rows_), bottom = cell_of(pixel[1] + radius, rows_);
    for (int row = top; row <= bottom; ++row) {
      for (int col = left; col <= right; ++col) {
        for (int i = first_[row * columns_ + col]; i >= 0; i = next_[i]) visit(i);
      }
    }
  }

 private:
  int cell_of(double coordinate, int cells) const {
    return static_cast<int>(std::clamp(coordinate / cell_, 0.0, cells - 1.0));
  }

  double cell_;
  int columns_, rows_;
  std::vector<int> first_, next_;
};

bool is_tracked(const Keypoints& keypoints, int track) {
  if (keypoints.empty() || track < keypoints.front().track) return false;
  const auto found = std::lower_bound(keypoints.begin(), keypoints.end(), track,
                                      [](const Keypoint& seen, int wanted) { return seen.track < wanted; });
  return found != keypoints.end() && found->track == track;
}

struct NearbyPair {
  const Landmark* point = nullptr;
  int keypoint = 0;
};

/// Ordered by point.
std::vector<NearbyPair> candidates_by_position(const Map& map, const std::vector<int>& keyframes,
                                               const Query& query, const CameraState& state, double radius) {
  const KeypointGrid grid(map.camera, query.keypoints, radius);
  std::vector<const Landmark*> points;
  for (const int index : map.landmarks_seen_by(keyframes)) {
    const Landmark& point = map.landmarks[index];
    if (!point.is_reobservation() && !point.is_outlier && point.observations.size() > 1)
      points.push_back(&point);
  }
  std::vector<NearbyPair> candidates;
  for (const Landmark* point : points) {
    if (is_tracked(query.keypoints, point->track)) continue;
    const std::optional<Vec2d> pixel = pixel_in(map, *point, state);
    if (!pixel) continue;
    grid.for_each_near(*pixel, radius, [&](int i) {
      if (squared_norm(query.keypoints[i].pixel(map.readout) - *pixel) <= radius * radius)
        candidates.push_back({point, i});
    });
  }
  return candidates;
}

double coverage(const Camera& camera, const Keypoints& keypoints, const std::vector<LandmarkMatch>& matches) {
  const auto cell = [&](const Keypoint& seen) {
    const auto part = [](float value, int extent) {
      return static_cast<int>(std::clamp<float>(value * coverage_cells / extent, 0, coverage_cells - 1));
    };
    return part(seen.y, camera.height) * coverage_cells + part(seen.x, camera.width);
  };
  std::bitset<coverage_cells * coverage_cells> tracked, matched;
  for (const Keypoint& seen : keypoints) tracked.set(cell(seen));
  for (const LandmarkMatch& match : matches) matched.set(cell(*match.keypoint));
  return static_cast<double>(matched.count()) / static_cast<double>(tracked.count());
}

}  // namespace

std::vector<LandmarkMatch> match_by_projection(const Context& context, const Map& map,
                                               const std::vector<int>& keyframes, const Query& query,
                                               const CameraState& state, double radius) {
  const LoopClosingOptions& options = context.options.loop_closing;
  // In separate loops, the reads of the landmarks' descriptors do not wait for each other.
  const std::vector<NearbyPair> candidates = candidates_by_position(map, keyframes, query, state, radius);
  for (const NearbyPair& candidate : candidates) {
    query.descriptors.prefetch(candidate.point->track);
    query.descriptors.prefetch(query.keypoints[candidate.keypoint].track);
  }
  std::vector<std::pair<int, const Landmark*>> best(query.keypoints.size(),
                                                    {options.max_guided_distance + 1, nullptr});
  for (auto candidate = candidates.begin(); candidate != candidates.end();) {
    const Landmark* point = candidate->point;
    int nearest = -1, least = options.max_guided_distance + 1;
    for (; candidate != candidates.end() && candidate->point == point; ++candidate) {
      const Descriptor* bits =
          query.descriptors.descriptor(query.keypoints[candidate->keypoint].track, query.frame);
      if (const int distance = bits != nullptr ? query.descriptors.distance(point->track, *bits) : least;
          distance < least) {
        least = distance;
        nearest = candidate->keypoint;
      }
    }
    if (nearest >= 0 && least < best[nearest].first) best[nearest] = {least, point};
  }
  std::vector<LandmarkMatch> matches;
  for (std::size_t i = 0; i < best.size(); ++i) {
    if (best[i].second != nullptr) matches.push_back({best[i].second, &query.keypoints[i]});
  }
  return matches;
}

double view_change(const Keyframe& keyframe, const SE3d& cam_from_world) {
  const Vec3d forward{0, 0, 1};
  return norm(inverse_rotate_unit(keyframe.cam_from_world.rotation, forward) -
              inverse_rotate_unit(cam_from_world.rotation, forward)) +
         norm(centre_of(keyframe.cam_from_world) - centre_of(cam_from_world)) * keyframe.typical_rho;
}

std::vector<int> keyframes_near(const Context& context, const Map& map, const SE3d& cam_from_world) {
  std::vector<std::pair<double, int>> changes;
  for (int k = 0; k < std::ssize(map.keyframes); ++k) {
    const double change = view_change(map.keyframes[k], cam_from_world);
    if (change < context.options.loop_closing.max_view_change) changes.emplace_back(change, k);
  }
  std::sort(changes.begin(), changes.end());
  std::vector<int> keyframes;
  keyframes.reserve(changes.size());
  for (const auto& [change, k] : changes) keyframes.push_back(k);
  return keyframes;
}

std::optional<Recognition> recognise_near(const Context& context, const Map& map, int keyframe,
                                          const Query& query, const CameraState& guess, double radius) {
  const LoopClosingOptions& options = context.options.loop_closing;
  std::vector<int> keyframes;
  for (const int k :
       {keyframe - options.keyframe_neighbourhood, keyframe, keyframe + options.keyframe_neighbourhood}) {
    if (k >= 0 && k < std::ssize(map.keyframes)) keyframes.push_back(k);
  }
  std::vector<LandmarkMatch> matches = match_by_projection(context, map, keyframes, query, guess, radius);
  if (matches.size() < options.min_near_matches) return {};
  const Localised found = refine_pose(context, map, matches, guess, radius / 2);
  if (!is_trustworthy(context, map, found.fit, found.tried)) return {};
  std::erase_if(matches, [&](const LandmarkMatch& match) {
    return miss_distance(map, match, found.state) > map.inlier_distance();
  });
  if (matches.size() < options.min_near_matches) return {};
  return Recognition{keyframe, found.state, std::move(matches)};
}

std::optional<Recognition> recognise_by_descriptors(const Context& context, const Map& map,
                                                    const Query& query,
                                                    const std::vector<LandmarkMatch>& putative,
                                                    const std::vector<bool>& is_candidate) {
  const LoopClosingOptions& options = context.options.loop_closing;
  std::vector<int> votes(map.keyframes.size());
  for (const LandmarkMatch& match : putative) {
    for (const KeyframeObservation& seen : match.point->observations)
      votes[seen.frame] += is_candidate[seen.frame] ? 1 : 0;
  }
  const int keyframe = static_cast<int>(std::max_element(votes.begin(), votes.end()) - votes.begin());
  if (votes[keyframe] < options.min_votes) return {};

  std::vector<LandmarkMatch> nearby = putative;
  std::erase_if(nearby, [&](const LandmarkMatch& match) {
    return std::none_of(
        match.point->observations.begin(), match.point->observations.end(),
        [&](const auto& seen) { return std::abs(seen.frame - keyframe) <= options.keyframe_neighbourhood; });
  });
  const std::optional<Localised> rough = search_pose(context, map, nearby, map.camera_state(keyframe));
  if (!rough || rough->fit.inliers < options.min_votes) return {};
  std::optional<Recognition> found =
      recognise_near(context, map, keyframe, query, rough->state, 3 * map.inlier_distance());
  if (!found || found->matches.size() < options.min_certain_matches ||
      coverage(map.camera, query.keypoints, found->matches) < options.min_coverage) {
    return {};
  }
  return found;
}

}  // namespace lktrack::slam
