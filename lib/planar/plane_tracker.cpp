#include "planar/plane_tracker.hpp"

#include <opencv2/core.hpp>

namespace lktrack::planar {
namespace {

Quad quad_of(const Corners& corners) {
  Quad quad;
  for (int i = 0; i < 4; ++i) quad[i] = {corners[i][0], corners[i][1]};
  return quad;
}

}  // namespace

PlaneTracker::PlaneTracker(const View& key, const PlaneQuery& query)
    : options_(query.options),
      given_(query.corners),
      lens_(query.camera),
      target_(make_target(key, lens_, quad_of(given_), options_)),
      max_deviation_(options_.max_deviation * std::max(1.0, std::sqrt(key.size().area() / (1280.0 * 720)))),
      aligner_(target_, key, lens_, options_),
      search_(target_, key, lens_, options_),
      state_{target_.key_from_plane, target_.key_from_plane} {
  const Alignment itself = aligner_.align(key, state_.pose, 0, Parts::all);
  key_evidence_ = state_.usual_evidence = itself.evidence;
  has_content_ = itself.inner.visible >= options_.min_evidence;
}

bool PlaneTracker::holds(const Alignment& alignment) const {
  return alignment.strength >= 1 && alignment.deviation < max_deviation_;
}

bool PlaneTracker::outranks(const Alignment& a, const Alignment& b) const {
  const auto rank = [&](const Alignment& x) { return std::tuple(holds(x), x.strength >= 1, x.evidence); };
  return rank(a) > rank(b);
}

std::vector<Homography> PlaneTracker::predict(State& state, const std::vector<Move>& moves,
                                              double tolerance) const {
  std::vector<Homography> starts;
  const Quad plane = transfer(state.carried, target_.corners);
  const auto around = motion_around(plane, moves, tolerance);
  if (const auto on = motion_on(plane, moves, state.strays, tolerance)) starts.push_back(*on * state.carried);
  if (state.is_fresh()) starts.push_back(state.velocity * state.carried);
  if (around) starts.push_back(*around * state.carried);
  starts.push_back(state.pose);
  if (around && target_.is_possible(*around * state.carried)) state.carried = *around * state.carried;
  return starts;
}

// Any four lines fit a homography, so with little of its content the plane must also keep its shape.
Alignment PlaneTracker::vetted(const State& state, Alignment found) const {
  if (found.content_strength >= (found.inner.share() > 0.5 ? 1 : options_.refind_factor)) return found;
  const double bend = std::min(target_.bend(state.pose, found.pose),
                               target_.bend(state.velocity * state.carried, found.pose));
  const bool is_whole = found.outline.share() >= options_.whole_outline;
  if (!(bend < options_.max_bend * (is_whole ? 2 : 1) * std::min(std::sqrt(1.0 + state.frames_unseen), 4.0)))
    found.strength = std::min(found.strength, 0.5);
  return found;
}

Alignment PlaneTracker::align_best(const State& state, const View& view,
                                   const std::vector<Homography>& starts, Parts parts) const {
  // A slow slide into a poor fit would soon seem usual, so now and then the key frame is the measure.
  const double usual = std::max(state.usual_evidence, state.frames_seen % 8 == 7 ? key_evidence_ : 0);
  const auto is_enough = [&](const Alignment& found) {
    return holds(found) && (parts == Parts::all ? found.evidence >= options_.usual_share * usual ||
                                                      found.inner.share() >= options_.usual_share
                                                : found.outline.share() >= options_.whole_outline);
  };
  // A good prediction needs only the fine levels, and cover misleads the coarse ones.
  Alignment best = vetted(
      state, aligner_.align(view, starts[0], parts == Parts::all ? 1 : 0, parts, state.blur(state.exposure)));
  std::vector<Homography> tried;
  for (const Homography& start : starts) {
    if (is_enough(best)) break;
    const auto is_near = [&](const Homography& other) {
      return target_.separation(start, other) < 4 * target_.spacing;
    };
    if (std::ranges::any_of(tried, is_near)) continue;
    tried.push_back(start);
    Alignment found = parts == Parts::frame ? aligner_.align_frame(view, start)
                                            : aligner_.align(view, start, aligner_.top_level(), parts,
                                                             state.blur(state.exposure));
    found = vetted(state, std::move(found));
    const bool is_confirmed =
        std::min(found.content_strength, best.content_strength) >= options_.refind_factor &&
        found.inner.share() > 0.5 &&
        length(transfer(best.pose.inv() * found.pose, Point{})) < 2 * target_.spacing;
    if (outranks(found, best)) best = std::move(found);
    if (is_confirmed && state.usual_evidence < std::numeric_limits<double>::infinity()) break;
  }
  return best;
}

// The exposure is unknown and changes with the light, so it is measured whenever a fast frame fits poorly.
PlaneTracker::Candidate PlaneTracker::align_content(State state, const View& view,
                                                    const std::vector<Homography>& starts) const {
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
  if (best.strength < 1 || !is_fast(best.pose) || best.evidence > options_.usual_share * key_evidence_)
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

PlaneTracker::Candidate PlaneTracker::locate(const State& state, const View& view,
                                             const std::vector<Homography>& starts) const {
  if (state.content != Content::still) {
    Candidate frame{align_best(state, view, starts, Parts::frame), state.content, state.exposure};
    if (holds(frame)) {
      if (state.frames_seen % 2 != 0) return frame;
      Alignment whole = aligner_.align(view, frame.pose, 0, Parts::all);
      const bool is_back = whole.inner.share() >= options_.ample_share &&
                           whole.outline.share() > frame.outline.share() - options_.outline_lead / 3;
      return is_back ? Candidate{std::move(whole), Content::still, state.exposure} : frame;
    }
    if (state.content == Content::moving) return frame;
    Candidate whole = align_content(state, view, starts);
    return outranks(whole, frame) ? whole : frame;
  }

  Candidate whole = align_content(state, view, starts);
  if (!target_.is_outlined) return whole;
  if (holds(whole) && (!target_.is_framed || whole.outline.share() > 1 - options_.outline_lead)) return whole;
  // Content that is there but cannot fix the corners is covered, and has not changed.
  if (!holds(whole) && whole.content_strength >= options_.refind_factor) return whole;
  if (!holds(whole)) {
    if (!state.is_fresh() && has_content_) return whole;
    Alignment frame = align_best(state, view, starts, Parts::frame);
    return outranks(frame, whole) ? Candidate{std::move(frame), Content::changed, state.exposure} : whole;
  }
  Alignment frame = vetted(state, aligner_.align_frame(view, whole.pose));
  if (!holds(frame) ||
      frame.outline.share() < std::max(whole.outline.share() + options_.outline_lead, options_.whole_outline))
    return whole;
  // The two must differ, or the outline's gain is only that of another level.
  if (target_.separation(frame.pose, whole.pose) < target_.spacing / 2) return whole;
  return {std::move(frame), whole.content_strength >= 1 ? Content::moving : Content::changed, state.exposure};
}

// A place that no track leads to may be another period of a pattern. The best of them wins, if it stands out.
PlaneTracker::Candidate PlaneTracker::confirm(const State& state, const View& view, Candidate found) const {
  if (!holds(found)) return {};
  if (found.content_strength < 1)
    return found.strength >= options_.whole_outline / options_.outline_share ? found : Candidate{};
  const double apart = 8 * target_.spacing;
  const MotionBlur blur = state.blur(found.exposure);
  double rival = 0;
  for (const Homography& start : search_.shifts(view, found.pose)) {
    if (target_.separation(start, found.pose) < apart) continue;
    Alignment other = aligner_.align(view, start, aligner_.top_level(), Parts::all, blur);
    if (!holds(other) || target_.separation(other.pose, found.pose) < apart) continue;
    if (other.evidence > found.evidence) std::swap<Alignment>(other, found);
    rival = std::max(rival, other.evidence);
  }
  if (rival > options_.rival_share * found.evidence) return {};
  if (found.strength < options_.refind_factor && found.inner.share() < (1 + options_.ample_share) / 2)
    return {};
  return found;
}

// A sliver of the plane cannot fix its corners, but following it saves a search when more comes back.
bool PlaneTracker::is_sliver(const Candidate& found) const {
  if (found.content != Content::still) return found.strength >= 1;
  return found.strength >= options_.refind_factor && found.deviation < 10 * max_deviation_;
}

bool PlaneTracker::is_search_due() {
  if (frames_to_search_-- > 0) return false;
  frames_to_search_ = std::min(search_gap_++, options_.max_search_gap - 1);
  return true;
}

std::optional<Alignment> PlaneTracker::step(State& state, const Sight& before, const Sight& sight,
                                            bool may_search) {
  const View& view = sight.view;
  const std::vector<Move> moves = moves_between(before.tracks, sight.tracks, sight.track_scale, lens_);
  const double tolerance = 1.5 * sight.track_scale;
  std::vector<Homography> starts = predict(state, moves, tolerance);
  if (!state.is_fresh() && frames_to_search_ > 0) starts = {state.carried};
  Candidate found = locate(state, view, starts);
  if (state.frames_unseen > 0 || sight.tracks.cut) found = confirm(state, view, std::move(found));

  const auto try_places = [&](const std::vector<Homography>& places) {
    if (places.empty()) return;
    State trial = state;
    trial.usual_evidence = std::numeric_limits<double>::infinity();
    Candidate other = confirm(state, view, locate(trial, view, places));
    if (holds(other) && (!holds(found) || options_.rival_share * other.evidence > found.evidence))
      found = std::move(other);
  };
  const bool is_clear =
      found.content_strength >= options_.refind_factor && found.inner.share() > options_.ample_share;
  const bool is_due = !holds(found) && !is_clear && may_search && is_search_due();
  const bool has_faded =
      found.content == Content::still && !is_clear && found.evidence < state.usual_evidence / 2;
  if (holds(found) ? has_faded : is_due || (state.is_fresh() && !is_sliver(found)))
    try_places(search_.shifts(view, state.is_fresh() ? state.velocity * state.pose : starts[0]));
  if (!holds(found) && is_due) try_places(search_.anywhere(view));

  if (!holds(found) && !is_sliver(found)) {
    ++state.frames_unseen;
    return {};
  }
  const bool is_next = state.frames_unseen == 0;
  state.velocity = is_next ? found.pose * state.pose.inv() : Homography::eye();
  state.strays = is_next ? find_strays(moves, state.velocity, tolerance) : std::vector<std::int64_t>{};
  state.pose = state.carried = found.pose;
  const bool is_reset = found.evidence > state.usual_evidence || found.content != state.content;
  state.usual_evidence += (is_reset ? 1 : 0.3) * (found.evidence - state.usual_evidence);
  state.content = found.content;
  state.exposure = found.exposure;
  state.frames_unseen = 0;
  ++state.frames_seen;
  if (!holds(found)) return {};
  return found;
}

void PlaneTracker::record(PlaneFrame& frame, const Alignment& alignment) const {
  frame.solved = true;
  for (int i = 0; i < 4; ++i) {
    const Point pixel = lens_.to_pixel(transfer(alignment.pose, target_.corners[i]));
    frame.corners[i] = {pixel[0], pixel[1]};
  }
  const double agreeing = alignment.inner.agreeing + alignment.outline.agreeing;
  const double share = agreeing / (alignment.inner.visible + alignment.outline.visible);
  frame.confidence = std::sqrt(share) * (1 - alignment.deviation / max_deviation_);
}

// The plane was probably in view before a search found it.
void PlaneTracker::go_back(const Sight& found) {
  State state = state_;
  const Sight* later = &found;
  auto frame = frames_.rbegin() + 1;
  for (auto sight = recent_.rbegin(); sight != recent_.rend() && !frame->solved; ++sight, ++frame) {
    if (later->tracks.cut) return;
    const std::optional<Alignment> alignment = step(state, *later, *sight, false);
    if (!alignment) return;
    record(*frame, *alignment);
    later = &*sight;
  }
}

void PlaneTracker::add(const Sight& sight) {
  if (frames_.empty()) {
    frames_.push_back({sight.index, sight.time, true, given_, 1});
  } else {
    const bool was_lost = !frames_.back().solved;
    frames_.push_back({sight.index, sight.time, false, frames_.back().corners, 0});
    if (const std::optional<Alignment> alignment = step(state_, recent_.back(), sight, true)) {
      record(frames_.back(), *alignment);
      if (was_lost) go_back(sight);
      aligner_.learn(*alignment);
      if (frames_.back().confidence > 0.7) search_.remember(sight.view, alignment->pose);
      frames_to_search_ = search_gap_ = 0;
      recent_.clear();
    }
  }
  recent_.push_back(sight);
  if (std::ssize(recent_) > options_.max_search_gap) recent_.pop_front();
}

}  // namespace lktrack::planar
