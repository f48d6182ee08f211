#include "follow/join.hpp"

#include <algorithm>
#include <utility>

#include "follow/sweep.hpp"

namespace lktrack::follow {
namespace {

constexpr float least_chance = 1e-3F;

/// `along` runs from 0 at the key that `early` comes from to 1 at the key that `late` comes from.
Estimate merged(const Estimate& early, const Estimate& late, float along, float tolerance) {
  const auto weight = [](const Estimate& side) {
    return side.visible ? 0.05F + side.confidence : least_chance;
  };
  const float from_early = (1 - along) * weight(early), from_late = along * weight(late);
  const float share = from_late / (from_early + from_late);
  Estimate result = share > 0.5F ? late : early;
  const Estimate& other = share > 0.5F ? early : late;
  const Vec2 gap(late.x - early.x, late.y - early.y);
  if (length(gap) < 2 * tolerance || !result.visible) {
    result.x = early.x + share * gap[0], result.y = early.y + share * gap[1];
  } else if (other.visible) {
    // At most one of them is right.
    const float lead = std::max(share, 1 - share);
    const float own = lead * (result.confidence * (1 - other.confidence) + least_chance);
    const float rival = (1 - lead) * (other.confidence * (1 - result.confidence) + least_chance);
    result.confidence *= own / (own + rival);
  }
  return result;
}

Estimate estimate_in(std::int64_t frame, const Query& query, const Estimate& early, const Estimate& late,
                     float tolerance) {
  const auto after = std::ranges::lower_bound(query.keys, frame, {}, &Key::frame);
  if (after != query.keys.end() && after->frame == frame) return {after->x, after->y, true, 1};
  const bool has_early = early.confidence != not_reached, has_late = late.confidence != not_reached;
  // Only a job that was stopped leaves a point with neither.
  if (!has_early && !has_late) return {query.keys[0].x, query.keys[0].y, false, 0};
  if (!has_early || !has_late) return has_early ? early : late;
  const std::int64_t before = std::prev(after)->frame;
  return merged(early, late, static_cast<float>(frame - before) / static_cast<float>(after->frame - before),
                tolerance);
}

/// Reads a sweep in the order of the clip.
class SweepReader {
 public:
  SweepReader(const FollowedFrames& frames, bool reversed) : frames_(frames), reversed_(reversed) {
    advance();
  }

  std::int64_t index() const { return frame_.index; }
  bool at_end() const { return read_ > frames_.size(); }
  const FollowedFrame& frame() const { return frame_; }
  /// The background's motion into this frame, if the sweep has the one before.
  const std::optional<cv::Matx33d>& from_previous() const { return from_previous_; }

  void advance() {
    if (++read_ > frames_.size()) {
      frame_.index = std::numeric_limits<std::int64_t>::max();
      return;
    }
    const cv::Matx33d before(frame_.frame_from_first.data());
    frame_ = frames_[reversed_ ? frames_.size() - read_ : read_ - 1];
    if (read_ > 1) from_previous_ = cv::Matx33d(frame_.frame_from_first.data()) * before.inv();
  }

 private:
  const FollowedFrames& frames_;
  bool reversed_;
  std::size_t read_ = 0;
  FollowedFrame frame_;
  std::optional<cv::Matx33d> from_previous_;
};

}  // namespace

FollowedFrames join(const FollowedFrames& forwards, const FollowedFrames& backwards,
                    const std::vector<Query>& queries, const WorkingSize& size, const Options& options) {
  const float tolerance = options.tolerance * size.diagonal, scale = size.scale();
  const cv::Matx33d enlarge(scale, 0, 0, 0, scale, 0, 0, 0, 1);
  cv::Matx33d from_first = cv::Matx33d::eye();
  FollowedFrames frames;
  SweepReader forward(forwards, false), backward(backwards, true);
  while (!forward.at_end() || !backward.at_end()) {
    const std::int64_t index = std::min(forward.index(), backward.index());
    const bool has_early = forward.index() == index, has_late = backward.index() == index;
    auto motion = has_early ? forward.from_previous() : std::nullopt;
    if (!motion && has_late) motion = backward.from_previous();
    from_first = motion.value_or(cv::Matx33d::eye()) * from_first;

    FollowedFrame frame{index, (has_early ? forward : backward).frame().time, {}};
    std::ranges::copy((enlarge * from_first * enlarge.inv()).val, frame.frame_from_first.begin());
    constexpr Estimate missing{.confidence = not_reached};
    for (std::size_t i = 0; i < queries.size(); ++i) {
      Estimate& point = frame.points.emplace_back(
          estimate_in(index, queries[i], has_early ? forward.frame().points[i] : missing,
                      has_late ? backward.frame().points[i] : missing, tolerance));
      point.x *= scale, point.y *= scale;
    }
    frames.push_back(frame);
    if (has_early) forward.advance();
    if (has_late) backward.advance();
  }
  return frames;
}

}  // namespace lktrack::follow
