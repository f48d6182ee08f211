#include "video/timing/frame_range.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "video/timing/timestamps.hpp"

namespace lktrack::video {
namespace {

/// Times are written with six decimals, and one copied from an output must name that frame.
constexpr double time_tolerance = 1e-6;

}  // namespace

FrameRange::FrameRange(const Options& options, Clip& clip)
    : fps_(options.fps.value_or(clip.info().fps)), even_(options.fps || !clip.stream().has_timestamps) {
  const StreamInfo& stream = clip.stream();
  if (!options.timestamps.empty()) fit_times(options, clip);
  if (options.start) start_ = from_zero(*options.start, options.first_frame, false);
  if (options.end) end_ = from_zero(*options.end, options.first_frame, true);

  const auto estimate = [&](const Position& position) -> std::int64_t {
    return position.is_time ? std::llround(std::min(position.seconds * fps_, 1e15)) : position.frame;
  };
  const std::int64_t first = start_ ? estimate(*start_) : 0;
  if (end_) most_frames_ = estimate(*end_) - first + 1;
  if (!stream.frames) return;
  const std::int64_t last = std::min(*stream.frames - 1, end_ ? estimate(*end_) : *stream.frames);
  most_frames_ = expected_frames_ = std::max<std::int64_t>(last - first + 1, 0);
  if (!stream.frames_exact) return;
  if (!end_ || !end_->is_time) last_position_ = last;
  if (start_ && !start_->is_time && first > 0 && first >= *stream.frames) {
    throw UsageError(
        fmt::format("--start is past the end of {}, which has {} frames", stream.name, *stream.frames));
  }
  if (!times_.empty() && last_position_ >= listed_times()) {
    throw InputError(fmt::format("{} has {} times but {} has {} frames; it needs one time a frame",
                                 options.timestamps.string(), times_.size(), stream.name, *stream.frames));
  }
}

void FrameRange::fit_times(const Options& options, Clip& clip) {
  times_ = read_timestamps(options.timestamps);
  if (times_.back() > times_.front())
    fps_ = static_cast<double>(times_.size() - 1) / (times_.back() - times_.front());
  const std::vector<std::int64_t>& positions = clip.positions();
  if (positions.size() != times_.size()) return;
  // The list has a time for each image that is there. Missing ones take the next image's.
  std::vector<double> by_position;
  for (std::size_t i = 0; i < positions.size(); ++i) by_position.resize(positions[i] + 1, times_[i]);
  times_ = std::move(by_position);
}

Position FrameRange::from_zero(Position position, std::int64_t first_frame, bool is_end) const {
  if (!position.is_time) return {false, position.frame - first_frame, 0};
  position.seconds += is_end ? time_tolerance : -time_tolerance;
  if (!times_.empty()) {
    const std::int64_t earlier =
        std::ranges::lower_bound(times_, times_.front() + position.seconds) - times_.begin();
    return {false, is_end ? earlier - 1 : earlier, 0};
  }
  if (!even_) return position;
  const double frames = std::clamp(position.seconds * fps_, 0.0, 1e15);
  return {false, static_cast<std::int64_t>(is_end ? std::floor(frames) : std::ceil(frames)), 0};
}

bool FrameRange::is_before(const Place& place) const {
  return start_ && (start_->is_time ? place.time < start_->seconds : place.position < start_->frame);
}

bool FrameRange::is_after(const Place& place) const {
  return end_ && (end_->is_time ? place.time > end_->seconds : place.position > end_->frame);
}

std::optional<double> FrameRange::time_of(const Place& place) const {
  if (times_.empty()) return even_ ? static_cast<double>(place.position) / fps_ : place.time;
  return place.position < listed_times() ? std::optional(times_[place.position]) : std::nullopt;
}

}  // namespace lktrack::video
