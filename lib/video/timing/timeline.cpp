#include "video/timing/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lktrack::video {

std::optional<Place> Timeline::place(const Picture& picture) {
  constexpr int reorder_depth = 20;
  const Stamp& stamp = picture.stamp;
  const bool good = picture.kind == Picture::Kind::good;
  if (!good) watch_ = reorder_depth;
  if (is_past_the_stop(picture) || picture.kind == Picture::Kind::warning) return {};
  if (picture.kind == Picture::Kind::undecodable && stamp.time) {
    ++undecodable_;
    if (last_.position < 0) origin_ = std::min(origin_.value_or(*stamp.time), *stamp.time);
    return {};
  }
  // A decoder that has lost a reference frame may give pictures out of order.
  const double late = -frames_missing_before(stamp);
  if (watch_ > 0 && late > 0 && first_loss_.position >= 0 && late < reorder_depth) {
    --watch_;
    return {};
  }
  advance(stamp);
  if (!good) {
    note_loss({last_, 1});
    return {};
  }
  if (watch_ == 1) undecodable_ = 0;  // Those packets held no picture.
  if (watch_ > 0) --watch_;
  return last_;
}

bool Timeline::is_past_the_stop(const Picture& picture) {
  const bool cut_here = picture.stamp.last && picture.kind != Picture::Kind::good;
  // B-frames are stored after a frame that they precede, so after a cut the last few frames may lack some
  // before them. Only timestamps can show where those belong.
  if (cut_here && !picture.stamp.time) {
    if (declares_length_ && !stopped_) note_loss(1);
    stopped_ = true;
  }
  if (declares_length_) return stopped_;
  stopping_ |= cut_here;
  stopped_ |= stopping_ && !cut_here && frames_missing_before(picture.stamp) > 0;
  return stopped_ || cut_here;
}

double Timeline::frames_missing_before(const Stamp& stamp) const {
  if (!stamp.time || !origin_) return 0;
  const double previous = last_.position < 0 ? -1 / fps_ : last_.time;
  return std::round((*stamp.time - *origin_ - previous) * fps_) - 1 -
         static_cast<double>(stamp.skipped - skipped_);
}

void Timeline::finish() {
  note_loss(std::exchange(undecodable_, 0));
}

void Timeline::advance(const Stamp& stamp) {
  std::int64_t skipped = std::max<std::int64_t>(stamp.skipped - skipped_, 0);
  skipped_ += skipped;
  if (!stamp.time && stamp.hidden > hidden_) {
    note_loss(stamp.hidden - hidden_);
    skipped += stamp.hidden - std::exchange(hidden_, stamp.hidden);
  }
  if (stamp.time) {
    advance_by_clock(*stamp.time, skipped);
    anchor_ = last_;
  } else if (last_duration_ && !origin_ && skipped == 0) {
    anchor_ = last_ = {last_.position + 1, last_.time + *last_duration_};
  } else {
    last_.position += 1 + skipped;
    last_.time = anchor_.time + static_cast<double>(last_.position - anchor_.position) / fps_;
  }
  if (stamp.duration) last_duration_ = stamp.duration;
}

void Timeline::advance_by_clock(double clock, std::int64_t skipped) {
  constexpr double max_jitter = 0.5, max_lost = 100000;
  const double previous = last_.position < 0 ? -1 / fps_ : last_.time;
  const double expected = previous + static_cast<double>(1 + skipped) / fps_;
  if (!origin_ || (last_.position < 0 && clock < *origin_)) origin_ = clock - expected;
  if (clock - *origin_ < previous - max_jitter) {  // Recordings were joined, or the clock wrapped.
    origin_ = clock - expected;
    if (!clock_reset_) clock_reset_ = last_.position + 1 + skipped;
  }
  const double time = std::max({clock - *origin_, previous, 0.0});
  const double missing = std::round((time - expected) * fps_);
  if (watch_ > 0 && missing > 0 && missing < max_lost) {
    const auto count = static_cast<std::int64_t>(missing);
    note_loss(count);
    undecodable_ -= std::min(undecodable_, count);
    last_.position += count;
  }
  last_ = {last_.position + 1 + skipped, time};
}

void Timeline::note_loss(std::int64_t count) {
  if (count > 0) note_loss({{last_.position + 1, last_.position < 0 ? 0 : last_.time + 1 / fps_}, count});
}

void Timeline::note_loss(const Loss& loss) {
  if (lost_ == 0) first_loss_ = loss.first;
  lost_ += loss.count;
  losses_.push_back(loss);
}

}  // namespace lktrack::video
