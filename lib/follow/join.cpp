#include "follow/join.hpp"

#include <algorithm>
#include <map>

namespace lktrack::follow {
namespace {

struct Belief {
  Vec2 at;
  float variance = 0;
  bool visible = false;
  float confidence = 0;
};

Belief belief_of(const PointState& state, float tolerance) {
  const float near = 1 - std::exp(-square(tolerance) / (2 * state.variance + 1e-6F));
  return {state.pose.at, state.variance, state.visible(),
          near * (state.visible() ? 1 - std::min(state.cost, 0.9F) : 0.1F)};
}

/// `along` runs from 0 at the key that `early` comes from to 1 at the key that `late` comes from.
Belief merged(const Belief& early, const Belief& late, float along, float tolerance) {
  const auto weight = [](const Belief& belief) {
    return (belief.visible ? 1 : 0.01F) / (belief.variance + 1);
  };
  const float from_early = (1 - along) * weight(early), from_late = along * weight(late);
  const float share = from_late / (from_early + from_late);
  Belief result = share > 0.5F ? late : early;
  const Belief& other = share > 0.5F ? early : late;
  if (length(late.at - early.at) < 2 * tolerance || !result.visible) {
    result.at = early.at + share * (late.at - early.at);
  } else if (other.visible) {
    // At most one of them is right.
    const float own = result.confidence * (1 - other.confidence) + 1e-3F,
                rival = other.confidence * (1 - result.confidence) + 1e-3F;
    const float lead = std::max(share, 1 - share);
    result.confidence *= lead * own / (lead * own + (1 - lead) * rival);
  }
  return result;
}

/// How far a frame is from the key before it to the key after it.
float between_keys(const Query& query, std::int64_t frame) {
  const auto after = std::ranges::lower_bound(query.keys, frame, {}, &Key::frame);
  if (after == query.keys.begin() || after == query.keys.end()) return 1;
  const std::int64_t before = std::prev(after)->frame;
  return static_cast<float>(frame - before) / static_cast<float>(after->frame - before);
}

/// A frame as the two sweeps saw it. One of them may not have.
struct Sides {
  const SweptFrame* forward = nullptr;
  const SweptFrame* backward = nullptr;
};

std::optional<Belief> belief_in(const SweptFrame* frame, std::size_t point, float tolerance) {
  if (frame == nullptr) return std::nullopt;
  const auto& state = frame->points[point];
  return state ? std::optional(belief_of(*state, tolerance)) : std::nullopt;
}

}  // namespace

std::vector<FollowedFrame> join(const std::vector<SweptFrame>& forwards,
                                const std::vector<SweptFrame>& backwards, const std::vector<Query>& queries,
                                const WorkingSize& size, const Options& options) {
  std::map<std::int64_t, Sides> clip;
  for (const SweptFrame& frame : forwards) clip[frame.index].forward = &frame;
  for (const SweptFrame& frame : backwards) clip[frame.index].backward = &frame;

  const float tolerance = options.tolerance * size.diagonal, scale = size.scale();
  const cv::Matx33d enlarge(scale, 0, 0, 0, scale, 0, 0, 0, 1);
  cv::Matx33d from_first = cv::Matx33d::eye();
  const Sides* before = nullptr;
  std::vector<FollowedFrame> frames;
  for (const auto& [index, sides] : clip) {
    if (before != nullptr && before->forward != nullptr && sides.forward != nullptr) {
      from_first = sides.forward->from_previous * from_first;
    } else if (before != nullptr && before->backward != nullptr) {
      from_first = before->backward->from_previous.inv() * from_first;
    }
    from_first *= 1 / std::cbrt(cv::determinant(from_first));
    before = &sides;

    FollowedFrame& frame = frames.emplace_back();
    frame.index = index;
    frame.time = (sides.forward != nullptr ? sides.forward : sides.backward)->time;
    std::ranges::copy((enlarge * from_first * enlarge.inv()).val, frame.frame_from_first.begin());
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const auto early = belief_in(sides.forward, i, tolerance),
                 late = belief_in(sides.backward, i, tolerance);
      // Only a job that was stopped leaves a point with neither.
      Belief belief{Vec2(queries[i].keys[0].x, queries[i].keys[0].y)};
      if (early && late) {
        belief = merged(*early, *late, between_keys(queries[i], index), tolerance);
      } else if (early) {
        belief = *early;
      } else if (late) {
        belief = *late;
      }
      frame.points.push_back({belief.at[0] * scale, belief.at[1] * scale, belief.visible, belief.confidence});
    }
  }
  return frames;
}

}  // namespace lktrack::follow
