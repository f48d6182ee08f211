#include "follow/point_tracker.hpp"

#include <algorithm>

namespace lktrack::follow {
namespace {

constexpr float farthest = 1e5F;  ///< Keeps a point that flies off for good within the range of a float.

}  // namespace

PointTracker::PointTracker(const Pyramid& image, const Vec2& at, const Options& options)
    : options_(options),
      key_(image, {at}, 0),
      twin_(key_.find_twin(image, at, options.finding.widest_search)),
      blob_(Blob::around(image, at)) {
  now_.pose.at = at;
  next_ = now_;
}

bool PointTracker::is_rigid() const {
  return motion_.observed_steps() >= 3 && motion_.carry_error() < options_.following.rigid_slip &&
         recent_cost_ < options_.following.renew_cost;
}

bool PointTracker::holds(const Match& match) const {
  return match.cost < options_.following.anchor_cost && match.middle_cost < options_.following.covered_cost;
}

/// How far from the prediction a point may well be, in pixels.
float PointTracker::reach() const {
  constexpr float first_reach = 20;
  return motion_.observed_steps() == 0 ? first_reach : 2 + 2 * expected_.error;
}

/// What a place adds to a cost by being far from the prediction: a Cauchy prior, since motion has outliers.
float PointTracker::surprise(const Vec2& at) const {
  constexpr float weight = 0.04F;
  const float distance =
      std::min(square(at - expected_.pose.at), square(at - expected_.carried.pose.at) + square(reach()));
  return weight * std::log1p(distance / square(reach()));
}

/// Whether a match lies nearer to where a close twin of the key should be than to the prediction.
bool PointTracker::may_be_twin(const Match& match) const {
  const float halfway = twin_.distance * scale_of(expected_.pose.shape) / 2;
  return twin_.cost < options_.following.sure_cost &&
         length(match.pose.at - expected_.pose.at) > std::max(halfway, 3 * reach());
}

void PointTracker::take(const Match& match, Evidence evidence) {
  next_ = {match.pose, match.variance, evidence, match.cost, match.middle_cost};
}

/// Looks further and further afield, until a match is good enough for the effort spent.
Match PointTracker::match_last_sight(const Pyramid& image) const {
  Match best{.pose = expected_.pose};
  if (!last_sight_) return best;
  const View& view = *last_sight_;
  float least = best.cost;
  const auto offer = [&](const Match& match) {
    const float score = match.cost + surprise(match.pose.at);
    if (score < least && !may_be_twin(match)) least = score, best = match;
  };
  const float sure = options_.following.sure_cost, speed = length(expected_.coasted - now_.pose.at);
  offer(view.match(image, expected_.carried.pose, Start::near));
  if (length(expected_.coasted - best.pose.at) > 1.5F)
    offer(view.match(image, {expected_.coasted, expected_.pose.shape}, Start::near));
  if (least > sure) offer(view.match(image, expected_.pose, Start::far));
  if (least > 2 * sure) std::ranges::for_each(view.find(image, expected_.pose, 20 + speed / 2, 2), offer);
  if (least > 3 * sure) std::ranges::for_each(view.find(image, expected_.pose, 100, 3), offer);
  return best;
}

/// Places the point by a stored view near `likely`, if one fits. That removes the drift of chaining.
bool PointTracker::take_anchor(const Pyramid& image, const Match& direct, const Match* chained,
                               const Pose& likely) {
  constexpr float later_penalty = 0.1F, distance_weight = 0.05F, worst_score = 0.4F;
  float least = worst_score;
  const auto offer = [&](const Match& match, Evidence evidence) {
    const float score = match.cost + (evidence == Evidence::key ? 0 : later_penalty) +
                        distance_weight * std::log1p(square(match.pose.at - likely.at) / (2 + now_.variance));
    if (holds(match) && score < least) least = score, take(match, evidence);
  };
  offer(direct, Evidence::key);
  const Vec2& tried = holds(direct) ? direct.pose.at : expected_.pose.at;
  if (chained != nullptr && length(tried - chained->pose.at) > 0.7F)
    offer(key_.match(image, chained->pose, Start::near), Evidence::key);
  if (least > options_.following.renew_cost && !later_.empty())
    offer(later_.back().view.match(image, likely, Start::near), Evidence::later_view);
  return least < worst_score;
}

void PointTracker::continue_path(const Pyramid& previous, const Pyramid& image) {
  const FollowingOptions& limits = options_.following;
  const Match direct = key_.match(image, expected_.pose, Start::near);
  if (direct.cost < limits.sure_cost && holds(direct) && direct.context_cost < 0.5F &&
      length(direct.pose.at - expected_.pose.at) < std::min(0.7F + 2 * expected_.error, 2.0F))
    return take(direct, Evidence::key);

  const View& last_sight = last_sight_.emplace(previous, now_.pose, 0);
  if (!watch_ && motion_.observed_steps() > 0 && motion_.lasting_error() < options_.watch.max_error)
    watch_.emplace(last_sight, now_, motion_);
  Match chained = match_last_sight(image);
  chained.variance = now_.variance + chained.variance / 2;
  const float chain_cost = std::min(limits.chain_cost, limits.steady_chain_cost + 1.5F * lasting_cost_);
  const bool linked = chained.cost + surprise(chained.pose.at) < chain_cost && chained.middle_cost < 1;
  const bool rigid = is_rigid() && expected_.carried.support > 0.3F;
  const bool strays = rigid && length(chained.pose.at - expected_.carried.pose.at) > options_.watch.departure;
  if (take_anchor(image, direct, linked ? &chained : nullptr,
                  linked && !strays ? chained.pose : expected_.pose))
    return;

  // On a rigid surface, a sudden change of look or of motion is more likely to be an occluder's.
  const bool smooth =
      !strays && chained.cost < limits.renew_cost && chained.middle_cost < limits.steady_chain_cost;
  if (linked && (!rigid || smooth)) {
    take(chained, Evidence::previous_frame);
  } else if (const Match leapt = key_.match(image, chained.pose, Start::near); is_unmistakable(leapt)) {
    take(leapt, Evidence::key);
  }
}

void PointTracker::watch_for_occluder(const Pyramid& previous, const Pyramid& image, const Flow& flow) {
  if (!watch_) return;
  OcclusionWatch& watch = *watch_;
  const OcclusionWatch::Verdict verdict = watch.advance(previous, image, flow, next_, options_.watch);
  if (verdict == OcclusionWatch::Verdict::covered) {
    next_ = watch.copy();
    motion_ = watch.motion();
    last_sight_ = watch.view();
    revision_.path.assign(watch.path().begin(), watch.path().end() - 1);
    rolled_back_ = true;
    // The views from just before the watch show the occluder's edge too.
    const auto last_clean = age_ - std::ssize(watch.path()) - options_.following.renew_frames - 1;
    std::erase_if(later_, [&](const LaterView& later) { return later.born > last_clean; });
  }
  if (verdict != OcclusionWatch::Verdict::open) watch_.reset();
}

void PointTracker::propose(const Pyramid& previous, const Pyramid& image, const Flow& flow) {
  ++age_;
  revision_ = {};
  rolled_back_ = false;
  expected_ = motion_.predict(flow, now_.pose);
  const PointState unseen{expected_.pose, square(std::sqrt(now_.variance) + expected_.drift), Evidence::none};
  next_ = unseen;
  if (now_.visible()) continue_path(previous, image);
  if (!image.contains(next_.pose.at)) next_.evidence = Evidence::none;
  if (!is_sure()) look_for_blob(image);
  // Where a blob vanishes, its patch sticks to whatever hid it.
  if (blob_ && blob_->is_alone() && next_.visible() && !next_.anchored() &&
      !blob_->has_colour_at(image, next_.pose.at))
    next_ = unseen;
  if (next_.evidence == Evidence::blob) watch_.reset();
  watch_for_occluder(previous, image, flow);
  find_again(image);
}

void PointTracker::learn_costs() {
  const FollowingOptions& limits = options_.following;
  const auto steps = static_cast<float>(motion_.observed_steps());
  const float any_view = next_.evidence == Evidence::previous_frame ? 2 * limits.renew_cost : next_.cost;
  const float key = next_.evidence == Evidence::key ? next_.cost : limits.anchor_cost;
  recent_cost_ += std::max(0.25F, 1 / (1 + steps)) * (any_view - recent_cost_);
  lasting_cost_ += std::max(0.1F, 1 / (2 + steps)) * (key - lasting_cost_);
}

void PointTracker::renew_views(const Pyramid& image) {
  const FollowingOptions& limits = options_.following;
  const bool stale = next_.evidence == Evidence::previous_frame || next_.cost > limits.renew_cost;
  const int last_born = later_.empty() ? 0 : later_.back().born;
  if (!stale || age_ - last_born < limits.renew_frames || next_.middle_cost > limits.anchor_cost) return;
  // The oldest has drifted least, and the newest looks most like the point.
  if (std::ssize(later_) >= limits.later_views) later_.erase(later_.begin() + std::ssize(later_) / 2);
  later_.push_back({{image, next_.pose, next_.variance}, age_});
}

void PointTracker::commit(const Pyramid& image, const Flow& flow) {
  const bool jumped = length(revision_.jump) > 2 * options_.watch.departure;
  if (!rolled_back_ && next_.visible() && now_.visible() && !jumped) {
    learn_costs();
    motion_.observe(flow, now_.pose, expected_, next_.pose.at);
  } else if (!rolled_back_) {
    motion_.coast(flow, now_.pose, expected_);
  }
  if (jumped) motion_.drop_companions(), watch_.reset();
  if (next_.visible()) renew_views(image);
  if (next_.evidence == Evidence::key || (now_.visible() && !next_.visible())) searches_ = 0;
  hidden_ = next_.visible() ? 0 : hidden_ + 1;
  next_.unanchored = next_.anchored() ? 0 : now_.unanchored + 1;
  for (float& coordinate : next_.pose.at.val) coordinate = std::clamp(coordinate, -farthest, farthest);
  now_ = next_;
}

}  // namespace lktrack::follow
