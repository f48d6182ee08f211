#include "planar/plane_tracker.hpp"

#include <opencv2/core.hpp>

namespace lktrack::planar {
namespace {

Quad quad_of(const Corners& corners) {
  Quad quad;
  for (int i = 0; i < 4; ++i) quad[i] = {corners[i][0], corners[i][1]};
  return quad;
}

/// How far apart two poses put the corners, in the plane's coordinates.
double separation(const Target& target, const Homography& a, const Homography& b) {
  return rms_distance(transfer(a.inv() * b, target.corners), target.corners);
}

bool outranks(const Alignment& a, const Alignment& b) {
  return (a.strength >= 1) != (b.strength >= 1) ? a.strength >= 1 : a.evidence > b.evidence;
}

}  // namespace

PlaneTracker::PlaneTracker(const View& key, const PlaneQuery& query)
    : options_(query.options),
      given_(query.corners),
      lens_(query.camera),
      target_(make_target(key, lens_, quad_of(given_), options_)),
      max_deviation_(options_.max_deviation * std::max(1.0, std::sqrt(key.size().area() / (1280.0 * 720)))),
      aligner_(target_, lens_, options_),
      search_(target_, key, lens_, options_),
      state_{target_.key_from_plane, target_.key_from_plane} {
  state_.usual_evidence = aligner_.align(key, state_.pose, 0, Parts::all).evidence;
}

bool PlaneTracker::holds(const Alignment& alignment) const {
  return alignment.strength >= 1 && alignment.deviation < max_deviation_;
}

std::vector<Homography> PlaneTracker::predict(State& state, const std::vector<Move>& moves,
                                              double tolerance) const {
  std::vector<Homography> starts;
  const Quad plane = transfer(state.carried, target_.corners);
  const auto around = motion_around(plane, moves, tolerance);
  if (const auto on = motion_on(plane, moves, state.strays, tolerance)) starts.push_back(*on * state.carried);
  if (state.frames_lost < 3) starts.push_back(state.velocity * state.carried);
  if (around) starts.push_back(*around * state.carried);
  starts.push_back(state.pose);
  if (around && target_.is_possible(*around * state.carried)) state.carried = *around * state.carried;
  return starts;
}

Alignment PlaneTracker::align_best(const View& view, const std::vector<Homography>& starts, double enough,
                                   Parts parts) const {
  Alignment best;
  std::vector<Homography> tried;
  for (const Homography& start : starts) {
    const auto is_near = [&](const Homography& other) {
      return separation(target_, start, other) < 4 * target_.spacing;
    };
    if (std::ranges::any_of(tried, is_near)) continue;
    tried.push_back(start);
    Alignment found = aligner_.align(view, start, aligner_.top_level(), parts);
    if (tried.size() == 1 || outranks(found, best)) best = std::move(found);
    if (holds(best) && best.evidence >= enough) break;
  }
  return best;
}

Alignment PlaneTracker::align_near(State& state, const View& view,
                                   const std::vector<Homography>& starts) const {
  const double enough = options_.usual_share * state.usual_evidence;
  const Parts parts = state.is_changing ? Parts::frame : Parts::all;
  // A good prediction needs only the fine levels, and cover misleads the coarse ones.
  Alignment best = aligner_.align(view, starts[0], 1, parts);
  if (!holds(best) || best.evidence < enough)
    if (Alignment wide = align_best(view, starts, enough, parts); outranks(wide, best))
      best = std::move(wide);

  if (state.is_changing && holds(best)) {
    Alignment whole = aligner_.align(view, best.pose, 0, Parts::all);
    if (whole.inner.share() < options_.ample_share ||
        separation(target_, whole.pose, best.pose) > target_.spacing / 2)
      return best;
    state.is_changing = false;
    return whole;
  }
  if (state.is_changing || !target_.is_framed ||
      (holds(best) && best.outline.share() > 1 - options_.outline_lead))
    return best;
  Alignment frame = aligner_.align(view, best.pose, 1, Parts::frame);
  if (!holds(frame)) frame = align_best(view, starts, 0, Parts::frame);
  if (!holds(frame) || (holds(best) && frame.outline.share() < best.outline.share() + options_.outline_lead))
    return best;
  state.is_changing = true;
  state.usual_evidence = frame.evidence;
  return frame;
}

// A place that no track leads to may be another period of a pattern. The best of them wins, if it stands out.
std::optional<Alignment> PlaneTracker::confirm(const View& view, const Alignment& found,
                                               const State& state) const {
  if (!holds(found)) return {};
  const Parts parts = state.is_changing ? Parts::frame : Parts::all;
  const double apart = 8 * target_.spacing;
  Alignment best = found;
  double rival = 0;
  for (const Homography& start : search_.shifts(view, found.pose)) {
    if (separation(target_, start, best.pose) < apart) continue;
    Alignment other = aligner_.align(view, start, aligner_.top_level(), parts);
    if (!holds(other) || separation(target_, other.pose, best.pose) < apart) continue;
    if (other.evidence > best.evidence) std::swap(other, best);
    rival = std::max(rival, other.evidence);
  }
  if (rival > options_.rival_share * best.evidence) return {};
  const double share = parts == Parts::frame ? best.outline.share() : best.inner.share();
  if (best.strength < options_.refind_factor && share < (1 + options_.ample_share) / 2) return {};
  return best;
}

std::optional<Alignment> PlaneTracker::step(State& state, const Sight& before, const Sight& sight,
                                            bool may_search) {
  const View& view = sight.view;
  const std::vector<Move> moves = moves_between(before.tracks, sight.tracks, sight.track_scale, lens_);
  const double tolerance = 1.5 * sight.track_scale;
  const std::vector<Homography> starts = predict(state, moves, tolerance);
  State next = state;
  std::optional<Alignment> found = align_near(next, view, starts);
  if (state.frames_lost > 0 || sight.tracks.cut || !holds(*found)) found = confirm(view, *found, next);

  const auto try_starts = [&](const std::vector<Homography>& places) {
    if (places.empty()) return;
    State trial = state;
    trial.usual_evidence = std::numeric_limits<double>::infinity();
    auto other = confirm(view, align_near(trial, view, places), trial);
    if (!other || (found && options_.rival_share * other->evidence <= found->evidence)) return;
    found = std::move(other);
    next.is_changing = trial.is_changing;
  };
  if (!found || found->evidence < state.usual_evidence / 2) try_starts(search_.shifts(view, starts[0]));
  if (!found && may_search && frames_to_search_-- <= 0) {
    frames_to_search_ = std::min(state.frames_lost / 2, options_.max_search_gap - 1);
    try_starts(search_.anywhere(view));
  }
  if (!found) {
    ++state.frames_lost;
    return {};
  }
  next.velocity = state.frames_lost == 0 ? found->pose * state.pose.inv() : Homography::eye();
  next.strays =
      state.frames_lost == 0 ? find_strays(moves, next.velocity, tolerance) : std::vector<std::int64_t>{};
  next.pose = next.carried = found->pose;
  next.usual_evidence +=
      (found->evidence > next.usual_evidence ? 1 : 0.3) * (found->evidence - next.usual_evidence);
  next.frames_lost = 0;
  state = std::move(next);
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
    frames_.push_back({sight.index, sight.time, false, frames_.back().corners, 0});
    const bool was_lost = state_.frames_lost > 0;
    if (const std::optional<Alignment> alignment = step(state_, recent_.back(), sight, true)) {
      record(frames_.back(), *alignment);
      if (was_lost) go_back(sight);
      aligner_.learn(*alignment);
      if (frames_.back().confidence > 0.7) search_.remember(sight.view, alignment->pose);
      frames_to_search_ = 0;
      recent_.clear();
    }
  }
  recent_.push_back(sight);
  if (std::ssize(recent_) > options_.max_search_gap) recent_.pop_front();
}

}  // namespace lktrack::planar
