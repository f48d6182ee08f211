#pragma once

#include <deque>
#include <optional>

#include "tracking/tone_change.hpp"

namespace lktrack::tracking {

/// Frames are counted from 0, in the order in which they were added.
struct Transition {
  std::int64_t begin = 0;   ///< No track may reach this frame.
  std::int64_t end = 0;     ///< Tracks may start again here.
  bool starts_shot = true;  ///< False for a fade that has not yet been followed by a picture.
};

/// Finds dissolves and fades, which are too gradual for the device to see as cuts.
///
/// In a dissolve the old tracks sink, losing contrast as another picture shows through them. They die, and
/// new ones emerge in the same way. In a fade nearly all tracks stop, after the picture has lost its gain or
/// before it gets it back.
class TransitionFinder {
 public:
  /// `cut` says that the device found a cut before this frame. A transition lies within the frames that were
  /// undecided, and this one.
  std::optional<Transition> add(Tones tones, bool cut);

  /// A dissolve that is over, but that the clip leaves no time to confirm in the usual way.
  std::optional<Transition> finish() const;

  /// How many of the latest frames may yet prove to be in a transition. It is 0 in ordinary footage.
  std::int64_t undecided() const;

 private:
  struct Dissolve {
    std::int64_t begin = 0;
    Tones old_tracks;  ///< Those that showed the mixing at `begin`.
    std::int64_t last_sinking = 0;
    std::optional<std::int64_t> end{};
    double sunk = 0;     ///< The largest foreign share under tracks that were losing contrast.
    double emerged = 0;  ///< The same for tracks that were gaining it.

    std::optional<Transition> verdict() const;
  };

  struct Darkness {
    std::int64_t begin = 0;
    Tones old_tracks;
    bool faded_out = false;
    bool tracks_ended = false;  ///< The transition's first half has been reported.
    int lit_frames = 0;         ///< In a row, up to now, that continue the tracks of the frame before.
  };

  const Tones& ago(std::int64_t frames) const { return history_[history_.size() - 1 - frames]; }
  bool reaches(std::int64_t frames_ago) const { return frames_ago < std::ssize(history_); }
  void watch_for_dissolve();
  std::optional<Transition> follow_dissolve();
  void watch_for_darkness();
  std::optional<Transition> follow_darkness();
  void start_shot(std::int64_t frame);

  std::deque<Tones> history_;  ///< The latest frames of this shot.
  std::int64_t now_ = -1;
  std::optional<std::int64_t> last_fading_;
  std::optional<std::int64_t> last_transition_;
  std::optional<Dissolve> dissolve_;
  std::optional<Darkness> darkness_;
};

}  // namespace lktrack::tracking
