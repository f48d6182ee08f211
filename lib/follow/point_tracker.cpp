#include "follow/point_tracker.hpp"

#include <algorithm>

namespace lktrack::follow {

PointTracker::PointTracker(const Pyramid& image, const Vec2& at, const Options& options)
    : options_(options), key_(image, {at}, 0) {
  now_.pose.at = at;
  next_ = now_;
}

bool PointTracker::is_rigid() const {
  return seen_ >= 3 && carry_error_ < options_.rigid_slip && usual_cost_ < 0.15F;
}

bool PointTracker::holds(const Match& match) const {
  return match.cost < options_.anchor_cost && match.middle_cost < options_.covered_cost;
}

float PointTracker::surprise(const Vec2& at) const {
  const float reach = seen_ == 0 ? 20 : 2.0F + 2.0F * std::min(carry_error_, coast_error_);
  const float distance = std::min(square(at - expected_.at), square(at - carried_.pose.at) + square(reach));
  return 0.04F * std::log1p(distance / square(reach));
}

void PointTracker::take(const Match& match, Evidence evidence) {
  next_.pose = match.pose, next_.variance = match.variance, next_.evidence = evidence,
  next_.cost = match.cost;
  next_.middle_cost = match.middle_cost;
}

void PointTracker::take_found(const Match& match, Evidence evidence) {
  const Vec2 jump = next_.jump + match.pose.at - next_.pose.at;
  take(match, evidence);
  next_.jump = jump;
}

Match PointTracker::match_previous(const Pyramid& image) const {
  Match best;
  best.pose = expected_;
  float least = best.cost;
  const auto offer = [&](const Match& match) {
    if (const float score = match.cost + surprise(match.pose.at); score < least) least = score, best = match;
  };
  offer(last_->match(image, carried_.pose, Start::near));
  if (length(coasted_.at - best.pose.at) > 1.5F) offer(last_->match(image, coasted_, Start::near));
  if (least > 0.05F) offer(last_->match(image, expected_, Start::far));
  if (least > 0.12F)
    for (const Match& match : last_->find(image, expected_, 20 + length(velocity_) / 2, 3)) offer(match);
  if (least > 0.3F)
    for (const Match& match : last_->find(image, expected_, 100, 4)) offer(match);
  return best;
}

void PointTracker::continue_path(const Pyramid& previous, const Pyramid& image) {
  const Match direct = key_.match(image, expected_, Start::near);
  if (direct.cost < options_.sure_cost && holds(direct) && length(direct.pose.at - expected_.at) < 2 &&
      direct.context_cost < 0.3F) {
    take(direct, Evidence::key);
    return;
  }
  last_.emplace(previous, now_.pose, 0);
  Match chained = match_previous(image);
  chained.variance = now_.variance + 0.5F * chained.variance;
  const bool rigid = is_rigid() && carried_.support > 0.3F;
  const bool strays = rigid && length(chained.pose.at - carried_.pose.at) > 1.5F;
  const bool linked =
      chained.cost + surprise(chained.pose.at) < options_.chain_cost && chained.middle_cost < 1.0F;

  Match best;
  Evidence evidence = Evidence::none;
  float least = best.cost;
  const auto offer = [&](const Match& match, Evidence kind) {
    const float off =
        linked && !strays ? square(match.pose.at - chained.pose.at) : square(match.pose.at - expected_.at);
    const float score =
        match.cost + (kind == Evidence::key ? 0 : 0.1F) + 0.05F * std::log1p(off / (2 + now_.variance));
    if (holds(match) && score < least && score < 0.4F) least = score, best = match, evidence = kind;
  };
  offer(direct, Evidence::key);
  if (linked && (length(direct.pose.at - chained.pose.at) > 0.5F || !holds(direct)))
    offer(key_.match(image, chained.pose, Start::near), Evidence::key);
  if (least > options_.renew_cost && !later_.empty())
    offer(later_.back().match(image, linked && !strays ? chained.pose : expected_, Start::near),
          Evidence::later_view);

  if (evidence != Evidence::none) {
    if (linked && !strays && length(best.pose.at - chained.pose.at) < 4) {
      const float gain = chained.variance / (chained.variance + square(4.0F * best.cost));
      best.pose.at = chained.pose.at + gain * (best.pose.at - chained.pose.at);
      best.variance = std::min(best.variance, chained.variance);
    }
    take(best, evidence);
  } else if (linked && (!rigid || (!strays && chained.cost < 0.15F && chained.middle_cost < 0.2F))) {
    take(chained, Evidence::previous_frame);
  }
}

void PointTracker::find_again(const Pyramid& image) {
  const bool hidden = !next_.visible();
  const float sigma = std::sqrt(next_.variance);
  if (!image.contains(next_.pose.at, 2 * sigma)) return;
  const auto accept = [&](const Match& match, Evidence evidence, float rival) {
    const float off = square(match.pose.at - next_.pose.at) / (4 + next_.variance);
    const float doubt = 0.03F * std::log1p(off) +
                        0.02F * std::log1p(square(match.pose.at - next_.pose.at) / 4) +
                        (1 - match.texture) * 0.3F;
    const bool unique = rival > 1.5F * match.cost + 0.03F || off < 1;
    if (!image.contains(match.pose.at) || !unique || match.middle_cost > 0.3F ||
        match.cost + doubt > (hidden ? 0.3F : 0.25F))
      return false;
    take_found(match, evidence);
    return true;
  };
  if (hidden && hidden_ > 0) {
    if (accept(key_.match(image, next_.pose, Start::near), Evidence::key, 9)) return;
    if (!later_.empty() &&
        accept(later_.back().match(image, next_.pose, Start::near), Evidence::later_view, 9))
      return;
    if (!is_rigid() && hidden_ < 6 && last_) {
      Match chained = match_previous(image);
      chained.variance += next_.variance;
      if (chained.cost + surprise(chained.pose.at) < 0.4F) {
        take_found(chained, Evidence::previous_frame);
        return;
      }
    }
  }
  if (!hidden && unanchored_ % 3 != 2) return;

  const int turn = hidden ? hidden_ : unanchored_ / 3;
  Pose around = next_.pose;
  const View* view = &key_;
  if (turn % 2 == 1 && !later_.empty() && hidden)
    view = &later_[later_.size() - 1 - turn / 2 % later_.size()];
  if (turn % 4 == 2) {
    constexpr float c = 0.906F, s = 0.423F;
    const Mat2 variants[] = {around.shape.inv(), Mat2::eye() * 1.35F, Mat2::eye() * 0.74F,
                             around.shape.inv(), {c, -s, s, c},       {c, s, -s, c}};
    around.shape = variants[turn / 4 % 6] * around.shape;
  }
  const float radius = turn % 8 == 4 ? 400 : std::min(16 + 3 * sigma, 200.0F);
  std::vector<Match> matches = view->find(image, around, radius, 3);
  if (matches.empty()) return;
  if (matches[0].cost < 0.5F)
    matches[0] = std::min(matches[0], view->match(image, matches[0].pose, Start::far),
                          [](auto& a, auto& b) { return a.cost < b.cost; });
  float rival = 9;
  for (const Match& match : matches)
    if (length(match.pose.at - matches[0].pose.at) > 3) rival = std::min(rival, match.cost);
  accept(matches[0], view == &key_ ? Evidence::key : Evidence::later_view, rival);
}

void PointTracker::propose(const Pyramid& previous, const Pyramid& image, const Flow& flow) {
  carried_ = companions_.predict(flow, now_.pose);
  coasted_ = {flow.carry(now_.pose.at) + velocity_ + acceleration_, carried_.pose.shape};
  const bool coasts = coast_error_ < 0.5F * carry_error_ && carry_error_ > 1;
  expected_ = coasts ? coasted_ : carried_.pose;

  next_ = {.pose = expected_, .evidence = Evidence::none, .jump = {}};
  next_.variance = square(std::sqrt(now_.variance) + 0.2F +
                          0.5F * (std::min(carry_error_, coast_error_) + carried_.spread) +
                          (flow.steps.size() < 6 ? 5 : 0));
  if (now_.visible()) continue_path(previous, image);
  if (!image.contains(next_.pose.at)) next_.evidence = Evidence::none;
  if (next_.evidence == Evidence::none || (next_.evidence != Evidence::key && next_.variance > 1))
    find_again(image);
}

void PointTracker::consider(const Pyramid& image, const Pose& hint) {
  if (!image.contains(hint.at) || !is_plausible(hint.shape)) return;
  if (next_.evidence == Evidence::key && length(hint.at - next_.pose.at) < 3) return;
  const Match match = key_.match(image, hint, Start::far);
  const float limit = next_.evidence == Evidence::key ? 0.7F * next_.cost : 0.22F;
  if (match.cost + (1 - match.texture) * 0.3F < limit && match.middle_cost < 0.3F &&
      image.contains(match.pose.at))
    take_found(match, Evidence::key);
}

void PointTracker::commit(const Pyramid& image, const Flow& flow) {
  const bool jumped = length(next_.jump) > 3;
  if (next_.visible() && now_.visible() && !jumped) {
    const float rate = std::max(0.25F, 1.0F / (1 + seen_));
    carry_error_ += rate * (length(next_.pose.at - carried_.pose.at) - carry_error_);
    coast_error_ += rate * ((seen_ == 0 ? 0.3F : 1) * length(next_.pose.at - coasted_.at) - coast_error_);
    usual_cost_ += rate * ((next_.evidence == Evidence::previous_frame ? 0.3F : next_.cost) - usual_cost_);
    const Vec2 velocity = next_.pose.at - flow.carry(now_.pose.at);
    if (seen_ > 0) acceleration_ += 0.5F * (0.7F * (velocity - velocity_) - acceleration_);
    velocity_ = velocity;
    ++seen_;
  } else {
    velocity_ = (velocity_ + acceleration_) * (hidden_ < 10 ? 1 : 0.9F);
    acceleration_ *= 0.9F;
  }
  if (jumped)
    companions_ = {};
  else {
    const bool measured = next_.visible() && now_.visible();
    companions_.update(flow, now_.pose, {measured ? next_.pose.at : expected_.at, carried_.pose.shape});
  }
  hidden_ = next_.visible() ? 0 : hidden_ + 1;
  unanchored_ = next_.evidence == Evidence::key ? 0 : unanchored_ + 1;
  ++since_view_;
  const bool stale = next_.evidence == Evidence::previous_frame || next_.cost > options_.renew_cost;
  if (next_.visible() && stale && since_view_ >= 4 && next_.middle_cost < 0.25F) {
    if (std::ssize(later_) == options_.later_views) later_.erase(later_.begin() + later_.size() / 2);
    later_.emplace_back(image, next_.pose, next_.variance);
    since_view_ = 0;
  }
  for (int k = 0; k < 2; ++k) next_.pose.at[k] = std::clamp(next_.pose.at[k], -1e4F, 1e4F);
  now_ = next_;
}

}  // namespace lktrack::follow
