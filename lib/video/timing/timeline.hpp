#pragma once

#include <vector>

#include "video/packet.hpp"

namespace lktrack::video {

struct Place {
  std::int64_t position = -1;  ///< From 0.
  double time = 0;             ///< Seconds from the first frame.
};

/// Frames in a row that damage has taken.
struct Loss {
  Place first;
  std::int64_t count = 0;
};

/// Numbers and times pictures, and counts the frames that damage has taken.
class Timeline {
 public:
  /// `fps` spaces frames that have no timestamp. A stream that declares no length may end in half a frame.
  Timeline(double fps, bool declares_length) : fps_(fps), declares_length_(declares_length) {}

  /// Takes every picture in order. Only good ones get a place.
  std::optional<Place> place(const Picture& picture);
  /// Call at the end of the stream.
  void finish();

  /// Forgets the losses so far: they lie before the frames that are wanted.
  void forgive() {
    lost_ = 0;
    losses_.clear();
  }
  std::int64_t lost() const { return lost_; }
  const Place& first_loss() const { return first_loss_; }
  const std::vector<Loss>& losses() const { return losses_; }
  /// The first frame at which the container's clock jumped back.
  std::optional<std::int64_t> clock_reset() const { return clock_reset_; }

 private:
  bool is_past_the_stop(const Picture& picture);
  /// Going by the time since the last picture. Negative if this one is not later.
  double frames_missing_before(const Stamp& stamp) const;
  void advance(const Stamp& stamp);
  void advance_by_clock(double clock, std::int64_t skipped);
  /// Of the frames after the last one.
  void note_loss(std::int64_t count);
  void note_loss(const Loss& loss);

  double fps_;
  bool declares_length_;
  Place last_;
  Place anchor_{0, 0};  ///< Frames without a time are spaced from here, so that rounding does not add up.
  std::optional<double> origin_;  ///< The container's clock at time 0.
  std::optional<double> last_duration_;
  std::int64_t skipped_ = 0;
  std::int64_t hidden_ = 0;
  int watch_ = 0;                 ///< For this many more pictures, a gap in time means lost frames.
  std::int64_t undecodable_ = 0;  ///< Failed packets for which no gap has shown yet.
  bool stopping_ = false;         ///< The recording's last packet is incomplete.
  bool stopped_ = false;
  std::int64_t lost_ = 0;
  Place first_loss_;
  std::vector<Loss> losses_;
  std::optional<std::int64_t> clock_reset_;
};

}  // namespace lktrack::video
