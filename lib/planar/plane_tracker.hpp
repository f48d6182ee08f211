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
  /// What carries over from one frame to the next.
  struct State {
    Homography pose;                          ///< In the last solved frame.
    Homography carried;                       ///< That pose, moved along with the tracks around it since.
    Homography velocity = Homography::eye();  ///< The last motion, in ideal pixels.
    std::vector<std::int64_t> strays{};
    double usual_evidence = 0;
    int frames_lost = 0;
    bool is_changing = false;  ///< The content is not the key frame's, so the frame holds the plane.
  };

  std::optional<Alignment> step(State& state, const Sight& before, const Sight& sight, bool may_search);
  std::vector<Homography> predict(State& state, const std::vector<Move>& moves, double tolerance) const;
  Alignment align_best(const View& view, const std::vector<Homography>& starts, double enough,
                       Parts parts) const;
  Alignment align_near(State& state, const View& view, const std::vector<Homography>& starts) const;
  std::optional<Alignment> confirm(const View& view, const Alignment& found, const State& state) const;
  bool holds(const Alignment& alignment) const;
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
  int frames_to_search_ = 0;
  std::deque<Sight> recent_;  ///< The last frame, and before it any others of the same loss.
  std::vector<PlaneFrame> frames_;
};

}  // namespace lktrack::planar
