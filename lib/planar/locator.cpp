#include "planar/locator.hpp"

#include <tuple>

namespace lktrack::planar {

Locator::Locator(const Target& target, const Aligner& aligner, const View& key, const Options& options)
    : target_(target),
      aligner_(aligner),
      options_(options),
      max_deviation_(options.max_deviation * std::max(1.0, std::sqrt(key.size().area() / (1280.0 * 720)))),
      key_(aligner.align(key, target.key_from_plane, 0, Parts::all)) {}

State Locator::first_state() const {
  return {.pose = target_.key_from_plane, .carried = target_.key_from_plane, .usual_evidence = key_.evidence};
}

bool Locator::holds(const Alignment& alignment) const {
  return alignment.strength >= 1 && alignment.deviation < max_deviation_;
}

bool Locator::is_sliver(const Candidate& found) const {
  if (found.content != Content::still) return found.strength >= 1;
  return found.strength >= options_.refind_factor && found.deviation < 10 * max_deviation_;
}

bool Locator::is_clear(const Alignment& alignment) const {
  return alignment.content_strength >= options_.refind_factor &&
         alignment.inner.share() > options_.ample_share;
}

double Locator::confidence(const Alignment& alignment) const {
  const double agreeing = alignment.inner.agreeing + alignment.outline.agreeing;
  const double share = agreeing / (alignment.inner.visible + alignment.outline.visible);
  return std::sqrt(share) * (1 - alignment.deviation / max_deviation_);
}

bool Locator::outranks(const Alignment& a, const Alignment& b) const {
  const auto rank = [&](const Alignment& x) { return std::tuple(holds(x), x.strength >= 1, x.evidence); };
  return rank(a) > rank(b);
}

bool Locator::is_enough(const State& state, const Alignment& found, Parts parts) const {
  if (!holds(found)) return false;
  if (parts == Parts::frame) return found.outline.share() >= options_.whole_outline;
  // A slow slide into a poor fit would soon seem usual, so now and then the key frame is the measure.
  const double usual = std::max(state.usual_evidence, state.frames_seen % 8 == 7 ? key_.evidence : 0);
  return found.evidence >= options_.usual_share * usual || found.inner.share() >= options_.usual_share;
}

// Any four lines fit a homography, so with little of its content the plane must also keep its shape.
Alignment Locator::vetted(const State& state, Alignment found) const {
  if (found.content_strength >= (found.inner.share() > 0.5 ? 1 : options_.refind_factor)) return found;
  const double bend = std::min(target_.bend(state.pose, found.pose),
                               target_.bend(state.velocity * state.carried, found.pose));
  const bool is_whole = found.outline.share() >= options_.whole_outline;
  if (!(bend < options_.max_bend * (is_whole ? 2 : 1) * std::min(std::sqrt(1.0 + state.frames_unseen), 4.0)))
    found.strength = std::min(found.strength, 0.5);
  return found;
}

Alignment Locator::align_best(const State& state, const View& view, const std::vector<Homography>& starts,
                              Parts parts) const {
  const MotionBlur blur = state.blur(state.exposure);
  // A good prediction needs only the fine levels, and cover misleads the coarse ones.
  Alignment best = vetted(state, aligner_.align(view, starts[0], parts == Parts::all ? 1 : 0, parts, blur));
  std::vector<Homography> tried;
  for (const Homography& start : starts) {
    if (is_enough(state, best, parts)) break;
    const auto is_near = [&](const Homography& other) {
      return target_.separation(start, other) < 4 * target_.spacing;
    };
    if (std::ranges::any_of(tried, is_near)) continue;
    tried.push_back(start);
    Alignment found =
        vetted(state, parts == Parts::frame ? aligner_.align_frame(view, start)
                                            : aligner_.align(view, start, aligner_.top_level(), parts, blur));
    const bool is_same = found.content_strength >= options_.refind_factor &&
                         length(transfer(best.pose.inv() * found.pose, Point{})) < 2 * target_.spacing;
    if (outranks(found, best)) best = std::move(found);
    if (is_same && (tried.size() > 1 || is_clear(best)) && std::isfinite(state.usual_evidence)) break;
  }
  return best;
}

// The exposure is unknown and changes with the light, so it is measured whenever a fast frame fits poorly.
Candidate Locator::align_content(State state, const View& view, const std::vector<Homography>& starts) const {
  Candidate best{align_best(state, view, starts, Parts::all), Content::still, state.exposure};
  const auto is_fast = [&](const Homography& pose) {
    return aligner_.blur_length(pose, {state.pose, 1}) > 6;
  };
  if (!state.is_fresh()) return best;
  if (!holds(best) && best.inner.share() < 0.5 && std::ranges::any_of(starts, is_fast)) {
    state.exposure = state.exposure < 0.25 ? 0.5 : 0;
    if (Alignment other = align_best(state, view, starts, Parts::all); outranks(other, best))
      best = {std::move(other), Content::still, state.exposure};
  }
  if (best.strength < 1 || !is_fast(best.pose) || best.evidence > options_.usual_share * key_.evidence)
    return best;
  if (holds(best) && best.evidence > options_.usual_share * state.usual_evidence &&
      state.frames_seen % 4 != 0)
    return best;
  constexpr std::array exposures = {0.0, 0.15, 0.3, 0.5, 0.8};
  std::vector<MotionBlur> blurs;
  blurs.reserve(exposures.size());
  for (const double exposure : exposures) blurs.push_back(state.blur(exposure));
  const std::size_t chosen = aligner_.choose_blur(view, best.pose, blurs);
  if (exposures[chosen] == best.exposure) return best;
  Alignment again =
      vetted(state, aligner_.align(view, best.pose, aligner_.top_level(), Parts::all, blurs[chosen]));
  if (holds(again) || outranks(again, best)) return {std::move(again), Content::still, exposures[chosen]};
  return best;
}

// A frame all round is believed as soon as the content measurably leaves it. With three sides it may be a
// case that stands before a picture, so it must fit far better than it does under the content's pose.
bool Locator::overrules(const Alignment& frame, const Alignment& whole) const {
  if (!holds(frame)) return false;
  if (frame.margin.share() > std::max(options_.ample_share, whole.margin.share() + options_.outline_lead) &&
      frame.deviation < whole.deviation)
    return true;  // The wall around it takes its part.
  if (frame.outline.share() < options_.whole_outline) return false;
  if (whole.content_strength < 1 && key_.content_strength >= options_.refind_factor) return true;
  const double pixels =
      rms_distance(transfer(frame.pose, target_.corners), transfer(whole.pose, target_.corners));
  const double samples = target_.separation(frame.pose, whole.pose) / target_.spacing;
  if (samples < 0.5) return false;
  return (target_.framed_sides == 4 && pixels > 4 * frame.deviation) ||
         frame.outline.share() > whole.outline.share() + options_.outline_lead;
}

Candidate Locator::as_frame(const State& state, Alignment frame, const Alignment& whole) const {
  const bool has_moved =
      whole.content_strength >= 1 && target_.separation(frame.pose, whole.pose) > 2.5 * target_.spacing;
  return {std::move(frame),
          has_moved || state.content == Content::moving ? Content::moving : Content::changed, state.exposure};
}

Candidate Locator::locate_by_content(const State& state, const View& view,
                                     const std::vector<Homography>& starts) const {
  Candidate whole = align_content(state, view, starts);
  if (!target_.is_outlined) return whole;
  const bool is_screen = target_.framed_sides >= 3;
  if (holds(whole)) {
    // Content that fits well and with its outline needs no second opinion, unless it is framed all round.
    const bool is_settled =
        target_.framed_sides < 4 && is_clear(whole) && whole.outline.share() > 1 - options_.outline_lead;
    if (!is_screen || is_settled) return whole;
    Alignment frame = vetted(state, whole.outline.share() > options_.whole_outline
                                        ? aligner_.align(view, whole.pose, 0, Parts::frame)
                                        : aligner_.align_frame(view, whole.pose));
    return overrules(frame, whole) ? as_frame(state, std::move(frame), whole) : whole;
  }
  // Content that is there but cannot fix the corners is covered, and has not changed.
  if (whole.content_strength >= options_.refind_factor) return whole;
  // In clutter, or after a loss, any four lines might pass for the outline.
  if (target_.has_content && !(is_screen && state.is_fresh())) return whole;
  Alignment frame = align_best(state, view, starts, Parts::frame);
  return outranks(frame, whole) ? Candidate{std::move(frame), Content::changed, state.exposure} : whole;
}

Candidate Locator::locate_by_frame(const State& state, const View& view,
                                   const std::vector<Homography>& starts) const {
  Candidate frame{align_best(state, view, starts, Parts::frame), state.content, state.exposure};
  if (holds(frame)) {
    Alignment whole = aligner_.align(view, frame.pose, 0, Parts::all);
    const bool is_back =
        holds(whole) && whole.inner.share() >= options_.ample_share && !overrules(frame, whole);
    return is_back ? Candidate{std::move(whole), Content::still, state.exposure}
                   : as_frame(state, std::move(frame), whole);
  }
  Candidate whole = align_content(state, view, starts);
  // Content that has moved may come back, which only the outline can confirm.
  if (state.content == Content::moving && whole.outline.share() < options_.outline_share) return frame;
  return outranks(whole, frame) ? whole : frame;
}

Candidate Locator::locate(const State& state, const View& view, const std::vector<Homography>& starts) const {
  return state.content == Content::still ? locate_by_content(state, view, starts)
                                         : locate_by_frame(state, view, starts);
}

Candidate Locator::locate_among(State state, const View& view, const std::vector<Homography>& starts) const {
  state.usual_evidence = std::numeric_limits<double>::infinity();
  return locate(state, view, starts);
}

}  // namespace lktrack::planar
