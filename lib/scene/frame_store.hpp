#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/camera_setup.hpp"
#include "core/spool.hpp"
#include "core/tracks.hpp"
#include "math/matrix.hpp"

namespace lktrack::scene {

/// An observation as the odometry keeps it. Tracks are numbered from 0 in order of appearance.
struct Keypoint {
  int track = 0;
  float x = 0;
  float y = 0;
  float slip_x = 0;  ///< See KeyframeObservation.
  float slip_y = 0;

  /// Where a global shutter would have seen it.
  Vec2d pixel(double readout) const { return {x - readout * slip_x, y - readout * slip_y}; }
};

/// When the sensor reads the keypoint's row, from −½ of the readout at the first row to ½ at the last.
inline double readout_share(const CameraSetup& setup, const Keypoint& seen) {
  const double extent = std::max((setup.readout_along_x ? setup.camera.width : setup.camera.height) - 1, 1);
  return ((setup.readout_along_x ? seen.x : seen.y) / extent - 0.5) * (setup.readout_reversed ? -1 : 1);
}

/// One frame's keypoints, ordered by track.
using Keypoints = std::vector<Keypoint>;

/// Looks up rising track numbers in one pass over a frame.
class TrackCursor {
 public:
  explicit TrackCursor(const Keypoints& keypoints) : next_(keypoints.begin()), end_(keypoints.end()) {}

  const Keypoint* find(int track) {
    while (next_ != end_ && next_->track < track) ++next_;
    return next_ != end_ && next_->track == track ? &*next_++ : nullptr;
  }

 private:
  Keypoints::const_iterator next_, end_;
};

/// Calls visit(in_a, in_b) for each track that both frames see.
template <class Visit>
void for_each_shared_track(const Keypoints& a, const Keypoints& b, Visit visit) {
  TrackCursor others(b);
  for (const Keypoint& own : a) {
    if (const Keypoint* other = others.find(own.track)) visit(own, *other);
  }
}

/// Every frame so far, counted from 0. The odometry looks ahead and back as it likes, so all but the newest
/// frames wait in a temporary file, and memory does not grow with them.
class FrameStore {
 public:
  explicit FrameStore(const CameraSetup& setup);

  void add(const FrameTracks& frame);
  /// Says that no frame follows.
  void close();

  /// How many frames can be read. The newest cannot until the next shows its tracks' velocities.
  int size() const { return static_cast<int>(stored_.size()); }
  Keypoints keypoints(int frame) const;
  /// Those of a stereo pair's second camera.
  Keypoints right_keypoints(int frame) const;
  std::int64_t number(int frame) const { return stored_[frame].number; }
  double time(int frame) const { return stored_[frame].time; }
  /// Whether the tracker saw a new shot begin here.
  bool is_cut(int frame) const { return stored_[frame].is_cut; }
  /// A typical time from one frame to the next.
  double frame_period() const;

  int track_count() const { return static_cast<int>(id_of_track_.size()); }
  std::int64_t track_id(int track) const { return id_of_track_[track]; }
  /// −1 for an id that no frame has seen.
  int track_of(std::int64_t id) const;

 private:
  struct Stored {
    std::int64_t number = 0;
    double time = 0;
    bool is_cut = false;
    std::int64_t offset = 0;  ///< In keypoints, from the start of the clip.
    int count = 0;
    int right_count = 0;  ///< They follow the others.
  };
  struct Waiting {
    std::int64_t number = 0;
    double time = 0;
    bool is_cut = false;
    Keypoints keypoints;
    Keypoints right{};
  };

  int number_track(std::int64_t id);
  Keypoints number_tracks(const std::vector<Observation>& observations);
  Keypoints number_right_tracks(const FrameTracks& frame, const Keypoints& left) const;
  void measure_slips(Keypoints Waiting::*camera, const Waiting& next);
  Keypoints read(std::int64_t offset, int count) const;
  void store_current(const Waiting& next);
  void spill();

  CameraSetup setup_;
  std::vector<Stored> stored_;
  Waiting previous_, current_;
  bool has_current_ = false;
  std::vector<std::int64_t> id_of_track_;
  std::unordered_map<std::int64_t, int> track_of_id_;
  Keypoints unspilled_;
  std::int64_t spilled_ = 0;
  std::optional<Spool> spool_;
};

}  // namespace lktrack::scene
