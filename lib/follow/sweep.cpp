#include "follow/sweep.hpp"

#include <algorithm>
#include <utility>

#include "core/cpu_count.hpp"
#include "core/thread_pool.hpp"

namespace lktrack::follow {

Sweep::Sweep(std::vector<Query> queries, const Options& options)
    : queries_(std::move(queries)), options_(options), points_(queries_.size()) {
  if (options_.threads <= 0) options_.threads = usable_cores();
}

void Sweep::for_each_point(const std::function<void(std::size_t)>& work) const {
  ThreadPool::shared().for_each_range(static_cast<int>(points_.size()), 2, options_.threads,
                                      [&](int first, int end) {
                                        for (int i = first; i < end; ++i) work(i);
                                      });
}

void Sweep::advance(const TrackedFrame& frame) {
  frames_.push_back({frame.index, frame.time, frame.flow.background, {}});
  auto& states = frames_.back().points;
  states.resize(points_.size());

  std::vector<std::uint8_t> at_key(points_.size());
  for_each_point([&](std::size_t i) {
    auto& tracker = points_[i].tracker;
    const auto key = std::ranges::find(queries_[i].keys, frame.index, &Key::frame);
    at_key[i] = key != queries_[i].keys.end();
    if (at_key[i]) {
      tracker = std::make_unique<PointTracker>(frame.image, Vec2(key->x, key->y), options_);
    } else if (tracker) {
      tracker->propose(previous_, frame.image, frame.flow);
    }
    if (tracker) states[i] = tracker->proposal();
  });

  std::vector<std::size_t> sure_points;
  for (std::size_t i = 0; i < points_.size(); ++i)
    if (points_[i].tracker && !at_key[i] && points_[i].tracker->is_sure()) sure_points.push_back(i);
  for_each_point([&](std::size_t i) {
    auto& tracker = points_[i].tracker;
    if (!tracker || at_key[i]) return;
    if (!tracker->is_sure())
      for (const Pose& hint : hints_for(i, sure_points)) tracker->consider(frame.image, hint);
    tracker->commit(frame.image, frame.flow);
  });

  for (std::size_t i = 0; i < points_.size(); ++i) {
    if (!points_[i].tracker) continue;
    states[i] = points_[i].tracker->proposal();
    mend_path(i);
    if (points_[i].tracker->is_sure()) points_[i].last_sure = frames_.size() - 1;
  }
  previous_ = frame.image;
}

/// Where a point would be if it had moved with the nearest points that are sure now, since it last was.
std::vector<Pose> Sweep::hints_for(std::size_t point, const std::vector<std::size_t>& sure_points) const {
  const auto &then = frames_[points_[point].last_sure].points, &now = frames_.back().points;
  const Pose own = then[point].value_or(PointState{}).pose;
  std::vector<std::pair<float, Pose>> hints;
  for (const std::size_t i : sure_points) {
    const auto &before = then[i], &after = now[i];
    if (!before || !after || before->evidence != Evidence::key) continue;
    const Mat2 change = after->pose.shape * before->pose.shape.inv();
    const Vec2 offset = own.at - before->pose.at;
    hints.push_back({square(offset), {after->pose.at + change * offset, change * own.shape}});
  }
  std::ranges::stable_sort(hints, {}, &std::pair<float, Pose>::first);
  std::vector<Pose> nearest;
  for (std::size_t i = 0; i < std::min<std::size_t>(hints.size(), 2); ++i) nearest.push_back(hints[i].second);
  return nearest;
}

/// Spreads the jump of a point that was found again over the frames in which it was hidden.
void Sweep::mend_path(std::size_t point) {
  const std::size_t last = frames_.size() - 1;
  const Vec2 jump = points_[point].tracker->proposal().jump;
  if (jump == Vec2()) return;
  std::vector<PointState*> hidden;
  for (std::size_t i = last; i-- > 0;) {
    auto& state = frames_[i].points[point];
    if (!state || state->visible()) break;
    hidden.push_back(&*state);
  }
  for (std::size_t i = 0; i < hidden.size(); ++i)
    hidden[i]->pose.at += jump * (1 - static_cast<float>(i + 1) / static_cast<float>(hidden.size() + 1));
}

}  // namespace lktrack::follow
