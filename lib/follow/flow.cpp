#include "follow/flow.hpp"

#include <algorithm>
#include <utility>

namespace lktrack::follow {

Vec2 transform(const cv::Matx33d& homography, const Vec2& at) {
  const cv::Vec3d image = homography * cv::Vec3d(at[0], at[1], 1);
  const double depth = std::max(image[2], 0.1);  // Keeps a place near the horizon finite.
  return {static_cast<float>(image[0] / depth), static_cast<float>(image[1] / depth)};
}

Vec2 Flow::carry(const Vec2& at) const {
  return transform(background, at);
}

Pose Flow::carry(const Pose& pose) const {
  constexpr float reach = 16;
  const Vec2 du = (carry(pose.at + Vec2(reach, 0)) - carry(pose.at - Vec2(reach, 0))) / (2 * reach);
  const Vec2 dv = (carry(pose.at + Vec2(0, reach)) - carry(pose.at - Vec2(0, reach))) / (2 * reach);
  return {carry(pose.at), Mat2(du[0], dv[0], du[1], dv[1]) * pose.shape};
}

const TrackStep* Flow::find(std::int64_t id) const {
  const auto step = std::ranges::lower_bound(steps, id, {}, &TrackStep::id);
  return step != steps.end() && step->id == id ? &*step : nullptr;
}

std::vector<const TrackStep*> Flow::nearest(const Vec2& at, int count) const {
  std::vector<std::pair<float, const TrackStep*>> heap;
  heap.reserve(count + 1);
  for (const TrackStep& step : steps) {
    const float distance = square(step.from[0] - at[0]) + square(step.from[1] - at[1]);
    if (std::ssize(heap) == count) {
      if (distance >= heap.front().first) continue;
      std::ranges::pop_heap(heap);
      heap.pop_back();
    }
    heap.emplace_back(distance, &step);
    std::ranges::push_heap(heap);
  }
  std::vector<const TrackStep*> found;
  found.reserve(heap.size());
  for (const auto& entry : heap) found.push_back(entry.second);
  std::ranges::sort(found);
  return found;
}

std::vector<TrackStep> steps_between(const std::vector<Observation>& before,
                                     const std::vector<Observation>& after) {
  std::vector<TrackStep> steps;
  auto old = before.begin();
  for (const Observation& seen : after) {
    while (old != before.end() && old->track_id < seen.track_id) ++old;
    if (old != before.end() && old->track_id == seen.track_id)
      steps.push_back({seen.track_id, {old->x, old->y}, {seen.x, seen.y}});
  }
  return steps;
}

}  // namespace lktrack::follow
