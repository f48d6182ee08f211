#pragma once

#include "planar/alignment.hpp"

namespace lktrack::planar {

enum class Content : std::uint8_t {
  still,    ///< As in the key frame.
  changed,  ///< Something else shows, so the frame holds the plane.
  moving,   ///< The key frame's content has moved within the frame, so it would mislead.
};

/// What carries over from one frame to the next.
struct State {
  Homography pose;                          ///< In the last frame where the plane was seen.
  Homography carried;                       ///< That pose, moved along with the tracks around it since.
  Homography velocity = Homography::eye();  ///< The last motion, in ideal pixels.
  std::vector<std::int64_t> strays{};       ///< The tracks that did not share it.
  double usual_evidence = 0;
  double exposure = 0;  ///< As a share of the time between frames.
  int frames_seen = 0;
  int frames_unseen = 0;  ///< In a row.
  Content content = Content::still;

  /// Whether the last pose still says how the plane moves.
  bool is_fresh() const { return frames_unseen < 3; }
  MotionBlur blur(double open) const { return {pose, is_fresh() ? open / (frames_unseen + 1) : 0}; }
};

/// An alignment, with what it assumes.
struct Candidate : Alignment {
  Content content = Content::still;
  double exposure = 0;
};

/// Finds the best explanation of one frame: which start, how much blur, and whether content or outline holds.
class Locator {
 public:
  Locator(const Target& target, const Aligner& aligner, const View& key, const Options& options);

  State first_state() const;

  /// Tries the starts in their order, until one fits as well as usual.
  Candidate locate(const State& state, const View& view, const std::vector<Homography>& starts) const;

  /// Tries them all.
  Candidate locate_among(State state, const View& view, const std::vector<Homography>& starts) const;

  /// Whether the plane is seen, and well enough to fix its corners.
  bool holds(const Alignment& alignment) const;

  /// A sliver of the plane cannot fix its corners, but following it saves a search when more comes back.
  bool is_sliver(const Candidate& found) const;

  /// Whether nearly all that is visible agrees, so that no other place can be better.
  bool is_clear(const Alignment& alignment) const;

  double confidence(const Alignment& alignment) const;

 private:
  bool outranks(const Alignment& a, const Alignment& b) const;
  bool overrules(const Alignment& frame, const Alignment& whole) const;
  Candidate as_frame(const State& state, Alignment frame, const Alignment& whole) const;
  bool is_enough(const State& state, const Alignment& found, Parts parts) const;
  Alignment vetted(const State& state, Alignment found) const;
  Alignment align_best(const State& state, const View& view, const std::vector<Homography>& starts,
                       Parts parts) const;
  Candidate align_content(State state, const View& view, const std::vector<Homography>& starts) const;
  Candidate locate_by_content(const State& state, const View& view,
                              const std::vector<Homography>& starts) const;
  Candidate locate_by_frame(const State& state, const View& view,
                            const std::vector<Homography>& starts) const;

  const Target& target_;
  const Aligner& aligner_;
  const Options& options_;
  const double max_deviation_;
  const Alignment key_;  ///< Of the key frame with itself.
};

}  // namespace lktrack::planar
