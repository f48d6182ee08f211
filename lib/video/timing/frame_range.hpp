#pragma once

#include "video/clip.hpp"
#include "video/timing/timeline.hpp"

namespace lktrack::video {

/// The user's view of a clip's frames: their times after --fps or --timestamps, and which lie between
/// --start and --end.
class FrameRange {
 public:
  /// Throws InputError if the list of times does not fit the clip, and UsageError if the range misses it.
  FrameRange(const Options& options, Clip& clip);

  double fps() const { return fps_; }
  /// The start counted from 0, and as a frame wherever times follow from numbers.
  const std::optional<Position>& start() const { return start_; }
  std::optional<std::int64_t> expected_frames() const { return expected_frames_; }
  /// Roughly, and also for a clip of unknown length that has an end given.
  std::optional<std::int64_t> most_frames() const { return most_frames_; }
  /// The last position wanted, if that is known exactly beforehand.
  std::optional<std::int64_t> last_position() const { return last_position_; }

  bool is_before(const Place& place) const;
  bool is_after(const Place& place) const;
  /// The time to report; nothing if the list has run out.
  std::optional<double> time_of(const Place& place) const;
  std::int64_t listed_times() const { return static_cast<std::int64_t>(times_.size()); }

 private:
  void fit_times(const Options& options, Clip& clip);
  Position from_zero(Position position, std::int64_t first_frame, bool is_end) const;

  double fps_;
  bool even_;  ///< Times are positions over fps_.
  std::vector<double> times_;
  std::optional<Position> start_;
  std::optional<Position> end_;
  std::optional<std::int64_t> expected_frames_;
  std::optional<std::int64_t> most_frames_;
  std::optional<std::int64_t> last_position_;
};

}  // namespace lktrack::video
