#include "tracking/transition_finder.hpp"

#include <algorithm>
#include <utility>

namespace lktrack::tracking {
namespace {

constexpr int longest_lag = 32;  // Frames are compared 1, 2, 4 and so on apart, to suit every speed.

// Dissolves.
constexpr double sunk_contrast = 0.8;
constexpr double suspect_share = 0.2;  // Of a foreign picture. Blur and shadows can reach it too.
constexpr double likely_share = 0.3;   // Enough if old tracks sink and new ones emerge.
// Enough for one of the two alone, as when a shot is bare or blurred.
constexpr double certain_sinking = 0.38;
constexpr double certain_emergence = 0.55;
constexpr int emergence_frames = 40;  // After the last sinking.
constexpr int longest_dissolve = 120;
constexpr int surviving_percent = 25;  // Of the old tracks, such as those on a logo.

// Fades.
constexpr double faded_gain = 0.65;
constexpr int fade_frames = 8;  // In which the gain must change by that much, next to the darkness.
constexpr int dark_percent = 8;
constexpr int fewest_lit_tracks = 24;
constexpr int longest_return = MAX_GAP + 1;  // Frames after which a missing track cannot come back.

double mixing(const Tones& pure, const Tones& mixed) {
  return loses_contrast(pure, mixed, sunk_contrast) ? foreign_share(pure, mixed) : 0;
}

bool fades(const Tones& bright, const Tones& faint) {
  return loses_contrast(bright, faint, faded_gain) && gain_between(bright, faint) < faded_gain;
}

bool survive(const Tones& old_tracks, const Tones& now) {
  return 100 * count_shared(old_tracks, now) > surviving_percent * count_seen(old_tracks);
}

}  // namespace

std::optional<Transition> TransitionFinder::add(Tones tones, bool cut) {
  ++now_;
  history_.push_back(std::move(tones));
  if (reaches(longest_lag + 1)) history_.pop_front();
  std::optional<Transition> found;
  if (cut) {
    // A short dissolve may end in a cut, with mixed frames before it.
    if (dissolve_ && dissolve_->sunk >= suspect_share && now_ - dissolve_->last_sinking <= MAX_GAP) {
      found = {dissolve_->begin, now_};
    } else {
      found = finish();
    }
    if (found || darkness_) last_transition_ = now_;
    start_shot(now_);
    return found;
  }
  if (!darkness_) watch_for_darkness();
  if (!dissolve_ && !darkness_) watch_for_dissolve();
  if (dissolve_) found = follow_dissolve();
  if (!found && darkness_) found = follow_darkness();
  if (found && dissolve_) found->begin = std::min(found->begin, dissolve_->begin);
  if (found) {
    dissolve_.reset();
    last_transition_ = now_;
  }
  if (found && found->starts_shot) start_shot(found->end);
  return found;
}

std::optional<Transition> TransitionFinder::finish() const {
  return dissolve_ ? dissolve_->verdict() : std::nullopt;
}

std::optional<Transition> TransitionFinder::Dissolve::verdict() const {
  const bool both = std::min(sunk, emerged) >= suspect_share && std::max(sunk, emerged) >= likely_share;
  if (!end || !(both || sunk >= certain_sinking || emerged >= certain_emergence)) return {};
  return Transition{begin, *end};
}

std::int64_t TransitionFinder::undecided() const {
  const std::int64_t in_dissolve = dissolve_ ? now_ + 1 - dissolve_->begin : 0;
  const std::int64_t in_darkness = darkness_ ? now_ + 1 - darkness_->begin : 0;
  return std::max(in_dissolve, std::min<std::int64_t>(in_darkness, longest_return + fade_frames + 2));
}

void TransitionFinder::start_shot(std::int64_t frame) {
  while (reaches(now_ - frame + 1)) history_.pop_front();
  last_fading_.reset();
  dissolve_.reset();
  darkness_.reset();
}

void TransitionFinder::watch_for_dissolve() {
  // A strong picture that comes over a faint one adds contrast from the start. So does the rest of a
  // transition that has been found already.
  const bool may_emerge = !last_transition_ || now_ - *last_transition_ > 3 * longest_lag;
  for (int lag = 1; reaches(lag); lag *= 2) {
    if (mixing(ago(lag), ago(0)) < suspect_share &&
        !(may_emerge && mixing(ago(0), ago(lag)) >= suspect_share))
      continue;
    Tones old_tracks = ago(0);
    for (std::size_t i = 0; i < old_tracks.size(); ++i) old_tracks[i].seen = ago(0)[i].continues(ago(lag)[i]);
    dissolve_ = {now_, std::move(old_tracks), now_};
    return;
  }
}

std::optional<Transition> TransitionFinder::follow_dissolve() {
  Dissolve& dissolve = *dissolve_;
  for (int lag = 1; reaches(lag); lag *= 2) {
    const double sinking = mixing(ago(lag), ago(0));
    const double emerging = now_ - lag >= dissolve.begin ? mixing(ago(0), ago(lag)) : 0;
    if (sinking >= suspect_share) dissolve.last_sinking = now_;
    dissolve.sunk = std::max(dissolve.sunk, sinking);
    dissolve.emerged = std::max(dissolve.emerged, emerging);
  }
  if (dissolve.last_sinking == now_ || survive(dissolve.old_tracks, ago(0))) {
    dissolve.end.reset();
  } else if (!dissolve.end) {
    dissolve.end = now_;
  }
  const bool timed_out =
      now_ - dissolve.last_sinking >= emergence_frames || now_ - dissolve.begin >= longest_dissolve;
  // After a flash, the old tracks may still come back.
  const bool over = dissolve.end && now_ - *dissolve.end >= MAX_GAP;
  const std::optional<Transition> found =
      timed_out || (over && dissolve.emerged >= suspect_share) ? dissolve.verdict() : std::nullopt;
  if (timed_out) dissolve_.reset();
  return found;
}

void TransitionFinder::watch_for_darkness() {
  for (int lag = 1; lag <= fade_frames && reaches(lag); lag *= 2) {
    if (fades(ago(lag), ago(0))) last_fading_ = now_;
  }
  // A cut that the device found on the way into a fade is that fade's own.
  if (!reaches(longest_return)) return;
  const int usual = count_shared(ago(longest_return), ago(longest_return - 1));
  const int continuing = count_shared(ago(1), ago(0));
  if (usual < fewest_lit_tracks || continuing >= std::max(fewest_lit_tracks / 2, usual * dark_percent / 100))
    return;
  darkness_ = {now_, ago(1), last_fading_ && now_ - *last_fading_ <= MAX_GAP};
}

std::optional<Transition> TransitionFinder::follow_darkness() {
  Darkness& darkness = *darkness_;
  const std::int64_t length = now_ - darkness.begin;
  darkness.lit_frames = count_shared(ago(1), ago(0)) >= fewest_lit_tracks ? darkness.lit_frames + 1 : 0;
  const bool recovered =
      count_shared(darkness.old_tracks, ago(0)) >= fewest_lit_tracks && survive(darkness.old_tracks, ago(0));
  if (recovered || darkness.lit_frames > fade_frames) {
    darkness_.reset();
    return {};
  }
  if (length < longest_return) return {};
  if (darkness.lit_frames == 0) {
    if (!darkness.faded_out || std::exchange(darkness.tracks_ended, true)) return {};
    return Transition{std::max(darkness.begin, now_ - longest_return - fade_frames), now_, false};
  }
  bool faded = darkness.faded_out;
  for (int lag = 1; lag <= darkness.lit_frames && !faded; ++lag) faded = fades(ago(0), ago(lag));
  if (!faded) return {};
  const std::int64_t end = std::max(darkness.begin, now_ - darkness.lit_frames);
  const bool old_tracks_open = !darkness.tracks_ended && end - darkness.begin <= longest_return;
  return Transition{old_tracks_open ? darkness.begin : end, end};
}

}  // namespace lktrack::tracking
