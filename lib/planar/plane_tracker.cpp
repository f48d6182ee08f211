#include "planar/plane_tracker.hpp"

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
      aligner_(target_, key, lens_, options_),
      locator_(target_, aligner_, key, options_),
      search_(target_, key, lens_, options_),
      state_(locator_.first_state()) {}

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

// A place that no track leads to may be another period of a pattern. The best of them wins, if it stands out.
Candidate PlaneTracker::confirm(const State& state, const View& view, Candidate found) const {
  if (!locator_.holds(found)) return {};
  if (found.content_strength < 1)
    return found.strength >= options_.whole_outline / options_.outline_share ? found : Candidate{};
  const double apart = 8 * target_.spacing;
  const MotionBlur blur = state.blur(found.exposure);
  double rival = 0;
  for (const Homography& start : search_.shifts(view, found.pose)) {
    if (target_.separation(start, found.pose) < apart) continue;
    Alignment other = aligner_.align(view, start, aligner_.top_level(), Parts::all, blur);
    if (!locator_.holds(other) || target_.separation(other.pose, found.pose) < apart) continue;
    if (other.evidence > found.evidence) std::swap<Alignment>(other, found);
    rival = std::max(rival, other.evidence);
  }
  if (rival > options_.rival_share * found.evidence) return {};
  if (found.strength < options_.refind_factor && found.inner.share() < (1 + options_.ample_share) / 2)
    return {};
  return found;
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
  Candidate found = locator_.locate(state, view, starts);
  if (state.frames_unseen > 0 || sight.tracks.cut) found = confirm(state, view, std::move(found));

  const auto try_places = [&](const std::vector<Homography>& places) {
    if (places.empty()) return;
    Candidate other = confirm(state, view, locator_.locate_among(state, view, places));
    if (locator_.holds(other) &&
        (!locator_.holds(found) || options_.rival_share * other.evidence > found.evidence))
      found = std::move(other);
  };
  if (!locator_.is_clear(found)) {
    const bool is_due = !locator_.holds(found) && may_search && is_search_due();
    const bool has_faded = found.content == Content::still && found.evidence < state.usual_evidence / 2;
    if (locator_.holds(found) ? has_faded : is_due || (state.is_fresh() && !locator_.is_sliver(found)))
      try_places(search_.shifts(view, state.is_fresh() ? state.velocity * state.pose : starts[0]));
    if (!locator_.holds(found) && is_due) try_places(search_.anywhere(view));
  }
  if (!locator_.holds(found) && !locator_.is_sliver(found)) {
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
  if (!locator_.holds(found)) return {};
  return found;
}

void PlaneTracker::record(PlaneFrame& frame, const Alignment& alignment) const {
  frame.solved = true;
  for (int i = 0; i < 4; ++i) {
    const Point pixel = lens_.to_pixel(transfer(alignment.pose, target_.corners[i]));
    frame.corners[i] = {pixel[0], pixel[1]};
  }
  frame.confidence = locator_.confidence(alignment);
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
