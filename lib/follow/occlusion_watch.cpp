#include "follow/occlusion_watch.hpp"

#include <utility>

namespace lktrack::follow {
namespace {

constexpr int crossing_frames = 4;  ///< A point that is lost later than this after leaving had really left.
constexpr float exact_cost = 0.05F;
constexpr float clear_distance = 6;  ///< In pixels. Nearer than this, the point is still in the copy's patch.

}  // namespace

OcclusionWatch::OcclusionWatch(const View& view, const PointState& state, MotionModel motion)
    : view_(view), copy_{state.pose, state.variance, Evidence::none}, motion_(std::move(motion)) {}

OcclusionWatch::Verdict OcclusionWatch::advance(const Pyramid& previous, const Pyramid& image,
                                                const Flow& flow, const PointState& tracked,
                                                const WatchOptions& options) {
  const Pose before = copy_.pose;
  const Expectation expected = motion_.predict(flow, before);
  motion_.coast(flow, before, expected);
  copy_.pose = expected.pose;
  copy_.variance = square(std::sqrt(copy_.variance) + expected.drift);
  path_.push_back(copy_.pose.at);
  errors_ += expected.error;

  if (!tracked.visible())
    return path_.size() > 1 && apart_ < crossing_frames ? Verdict::covered : Verdict::clear;
  const float off = length(tracked.pose.at - copy_.pose.at);
  const bool keyed = tracked.evidence == Evidence::key && tracked.cost < 2 * exact_cost;
  const bool intact = tracked.evidence >= Evidence::later_view && tracked.middle_cost < exact_cost;
  if (off < options.departure / 2 && (keyed || intact)) return Verdict::clear;
  if (apart_ == 0 && off < options.departure + errors_ / 2)
    return std::ssize(path_) < options.frames ? Verdict::open : Verdict::clear;

  ++apart_;
  const bool bare = View(previous, before, 0).match(image, copy_.pose, Start::given).cost < options.bare_cost;
  bare_ = bare && off > clear_distance ? bare_ + 1 : 0;
  if (bare_ == 2) return Verdict::clear;
  const Match kept = view_.match(image, tracked.pose, Start::given);
  const float limit = options.changed_cost + 0.1F * expected.error;
  if (!keyed && !bare && (kept.cost > limit || kept.middle_cost > 1.5F * limit)) return Verdict::covered;
  return apart_ < options.frames + crossing_frames ? Verdict::open : Verdict::clear;
}

}  // namespace lktrack::follow
