#include "follow/sweep.hpp"

#include <algorithm>
#include <utility>

#include "core/cpu_count.hpp"
#include "core/thread_pool.hpp"
#include "follow/confidence.hpp"

namespace lktrack::follow {
namespace {

constexpr std::size_t neighbour_count = 24;  ///< Enough for a few to stay in view when most are covered.

}  // namespace

Sweep::Sweep(std::vector<Query> queries, const Options& options)
    : queries_(std::move(queries)),
      options_(options),
      points_(queries_.size()),
      sure_before_(queries_.size()),
      sure_now_(queries_.size()) {
  if (options_.threads <= 0) options_.threads = usable_cores();
}

void Sweep::for_each_point(const std::function<void(std::size_t)>& work) const {
  ThreadPool::shared().for_each_range(static_cast<int>(points_.size()), 1, options_.threads,
                                      [&](int point, int) { work(point); });
}

void Sweep::advance(const TrackedFrame& frame) {
  frame_from_first_ = frame.flow.background * frame_from_first_;
  frame_from_first_ *= 1 / std::cbrt(cv::determinant(frame_from_first_));
  OpenFrame& open = open_.emplace_back();
  open.frame.index = frame.index, open.frame.time = frame.time;
  std::ranges::copy(frame_from_first_.val, open.frame.frame_from_first.begin());
  open.states.resize(points_.size());

  // Points read one another's proposals only in the second loop, so their order does not matter.
  std::swap(sure_before_, sure_now_);
  std::vector<std::uint8_t> moved(points_.size());
  for_each_point([&](std::size_t i) {
    auto& tracker = points_[i].tracker;
    const auto key = std::ranges::lower_bound(queries_[i].keys, frame.index, {}, &Key::frame);
    if (key != queries_[i].keys.end() && key->frame == frame.index) {
      tracker = std::make_unique<PointTracker>(frame.image, Vec2(key->x, key->y), options_);
    } else if (tracker) {
      tracker->propose(previous_, frame.image, frame.flow);
      moved[i] = 1;
    }
    sure_now_[i] = tracker && tracker->is_sure() ? std::optional(tracker->state().pose) : std::nullopt;
  });
  for_each_point([&](std::size_t i) {
    auto& tracker = points_[i].tracker;
    if (moved[i] != 0) {
      if (!sure_now_[i]) note_neighbours(i), offer_hint(i, frame.image);
      tracker->commit(frame.image, frame.flow);
      revise(i);
    }
    if (tracker) open.states[i] = tracker->state();
  });

  previous_ = frame.image;
  if (std::ssize(open_) > options_.revised_frames) close_oldest();
}

/// Does nothing unless the point was sure in the previous frame.
void Sweep::note_neighbours(std::size_t point) {
  const auto& own = sure_before_[point];
  if (!own) return;
  std::vector<std::pair<float, std::size_t>> others;
  for (std::size_t i = 0; i < points_.size(); ++i)
    if (const auto& other = sure_before_[i]; other && i != point)
      others.emplace_back(square(other->at - own->at), i);
  const std::size_t count = std::min(others.size(), neighbour_count);
  std::partial_sort(others.begin(), others.begin() + count, others.end());
  others.resize(count);

  points_[point].neighbours.clear();
  for (const auto& [distance, i] : others) {
    const Pose other = sure_before_[i].value_or(Pose{});
    const Mat2 inverse = other.shape.inv();
    points_[point].neighbours.push_back({i, inverse * (own->at - other.at), inverse * own->shape});
  }
}

/// Suggests where a point would be if it had moved with the nearest point that is sure.
void Sweep::offer_hint(std::size_t point, const Pyramid& image) {
  for (const Neighbour& neighbour : points_[point].neighbours) {
    if (const auto& pose = sure_now_[neighbour.point])
      return points_[point].tracker->consider(
          image, {pose->at + pose->shape * neighbour.offset, pose->shape * neighbour.shape});
  }
}

void Sweep::revise(std::size_t point) {
  const Revision& revision = points_[point].tracker->revision();
  const auto earlier = [&](std::size_t frames) -> PointState* {
    if (frames >= open_.size()) return nullptr;
    auto& state = open_[open_.size() - 1 - frames].states[point];
    return state ? &*state : nullptr;
  };
  // The point counts as covered from when it left its true path.
  for (std::size_t back = 1; back <= revision.path.size(); ++back) {
    PointState* state = earlier(back);
    const Vec2& at = revision.path[revision.path.size() - back];
    if (state == nullptr || length(state->pose.at - at) < options_.watch.departure) break;
    state->pose.at = at, state->evidence = Evidence::none;
  }
  // A jump is spread over the frames in which the point was hidden.
  if (revision.jump == Vec2()) return;
  std::size_t gap = 1;
  while (earlier(gap) != nullptr && !earlier(gap)->visible()) ++gap;
  for (std::size_t back = 1; back < gap; ++back)
    earlier(back)->pose.at += revision.jump * (1 - static_cast<float>(back) / static_cast<float>(gap));
}

void Sweep::close_oldest() {
  auto& [frame, states] = open_.front();
  const float tolerance = options_.tolerance * length(Vec2(previous_.width(), previous_.height()));
  for (const auto& state : states) {
    frame.points.push_back(state ? Estimate{state->pose.at[0], state->pose.at[1], state->visible(),
                                            confidence_of(*state, tolerance)}
                                 : Estimate{.confidence = not_reached});
  }
  closed_.push_back(frame);
  open_.pop_front();
}

FollowedFrames Sweep::finish() {
  while (!open_.empty()) close_oldest();
  return std::move(closed_);
}

}  // namespace lktrack::follow
