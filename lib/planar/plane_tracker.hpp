#pragma once

#include <deque>

#include "planar/alignment.hpp"
#include "planar/plane.hpp"
#include "planar/prediction.hpp"
#include "planar/search.hpp"

namespace lktrack::planar {

/// One frame with its tracks.
struct Sight {
  std::int64_t index = 0;
  double time = 0;
  View view;
  FrameTracks tracks{};
  double track_scale = 1;  ///< Pixels of the frame for each of the tracks'.
};

/// Follows the plane from its key frame in one direction.
class PlaneTracker {
 public:
  /// Throws as make_target does.
  PlaneTracker(const View& key, const PlaneQuery& query);
  PlaneTracker(const PlaneTracker&) = delete;
  PlaneTracker& operator=(const PlaneTracker&) = delete;

  /// The key frame comes first. A frame may also solve the lost ones just before it.
  void add(const Sight& sight);

  /// One for each sight, in their order.
  const std::vector<PlaneFrame>& frames() const { return frames_; }

 private:
  enum class Content : std::uint8_t {
    still,    ///< As in the key frame.
    changed,  ///< Something else shows, so the frame holds the plane.
    moving,   ///< The key frame's content has moved within the frame, so it would mislead.
  };

  /// What carries over from one frame to the next.
  struct State {
    Homography pose;                          ///< In the last frame where it was seen.
    Homography carried;                       ///< That pose, moved along with the tracks around it since.
    Homography velocity = Homography::eye();  ///< The last motion, in ideal pixels.
    std::vector<std::int64_t> strays{};
    double usual_evidence = 0;
    double exposure = 0;  ///< As a share of the time between frames.
    int frames_unseen = 0;
    int frames_seen = 0;
    Content content = Content::still;

    /// Whether the last pose still says how the plane moves.
    bool is_fresh() const { return frames_unseen < 3; }
    MotionBlur blur(double open) const { return {pose, is_fresh() ? open / (frames_unseen + 1) : 0}; }
  };

  /// An alignment, with what it would teach.
  struct Candidate : Alignment {
    Content content = Content::still;
    double exposure = 0;
  };

  std::optional<Alignment> step(State& state, const Sight& before, const Sight& sight, bool may_search);
  std::vector<Homography> predict(State& state, const std::vector<Move>& moves, double tolerance) const;
  Alignment align_best(const State& state, const View& view, const std::vector<Homography>& starts,
                       Parts parts) const;
  Candidate align_content(State state, const View& view, const std::vector<Homography>& starts) const;
  Candidate locate(const State& state, const View& view, const std::vector<Homography>& starts) const;
  Candidate confirm(const State& state, const View& view, Candidate found) const;
  Alignment vetted(const State& state, Alignment found) const;
  bool is_sliver(const Candidate& found) const;
  bool is_search_due();
  bool holds(const Alignment& alignment) const;
  bool outranks(const Alignment& a, const Alignment& b) const;
  void go_back(const Sight& found);
  void record(PlaneFrame& frame, const Alignment& alignment) const;

  const Options options_;
  const Corners given_;
  const Lens lens_;
  const Target target_;
  const double max_deviation_;
  Aligner aligner_;
  Search search_;
  State state_;
  double key_evidence_ = 0;
  bool has_content_ = false;  ///< The key frame shows more than an outline.
  int frames_to_search_ = 0;
  int search_gap_ = 0;
  std::deque<Sight> recent_;  ///< The last frame, and before it any others of the same loss.
  std::vector<PlaneFrame> frames_;
};

}  // namespace lktrack::planar
