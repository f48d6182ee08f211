#pragma once

#include <cstdint>
#include <vector>

#include "core/tracks.hpp"
#include "follow/pose.hpp"

namespace lktrack::follow {

/// One track's motion from the previous frame to this one.
struct TrackStep {
  std::int64_t id = 0;
  Vec2 from, to;
};

/// What the tracker saw move between two frames.
struct Flow {
  std::vector<TrackStep> steps;                 ///< Ordered by id.
  cv::Matx33d background = cv::Matx33d::eye();  ///< This frame from the previous one.

  /// Moves a pose with the background.
  Pose carry(const Pose& pose) const;
  Vec2 carry(const Vec2& at) const;
  const TrackStep* find(std::int64_t id) const;
  /// The `count` steps that start nearest to a place, ordered by id.
  std::vector<const TrackStep*> nearest(const Vec2& at, int count) const;
};

/// The steps of the tracks that are in both lists.
std::vector<TrackStep> steps_between(const std::vector<Observation>& before,
                                     const std::vector<Observation>& after);

Vec2 transform(const cv::Matx33d& homography, const Vec2& at);

}  // namespace lktrack::follow
