#pragma once

#include <memory>

#include "slam/live/options.hpp"
#include "slam/odometry.hpp"

namespace lktrack::slam {

/// What posing the next few frames needs of a map. It is a copy, so any thread may read it.
struct MapSnapshot {
  int serial = 0;  ///< The same for all snapshots of one map.
  scene::Map map;  ///< The landmarks in view, and all keyframes. Neither lists the other.
  std::vector<std::int64_t> track_ids;      ///< Of each landmark, in rising order.
  std::vector<std::int64_t> frame_numbers;  ///< Of each keyframe.
  std::int64_t newest_frame = 0;
  scene::CameraState newest_state;
};

/// Calls visit(before, now) for each track that both frames have.
template <class Visit>
void for_each_continued(const std::vector<Observation>& before, const std::vector<Observation>& now,
                        Visit visit) {
  auto earlier = before.begin();
  for (const Observation& seen : now) {
    while (earlier != before.end() && earlier->track_id < seen.track_id) ++earlier;
    if (earlier != before.end() && earlier->track_id == seen.track_id) visit(*earlier, seen);
  }
}

/// Maps a stream of any length in bounded memory. A map that has grown large is replaced by one that was
/// started beside it, so the two overlap.
class RollingMapper {
 public:
  RollingMapper(const CameraSetup& setup, const LiveOptions& options);

  /// Null while the camera is in no map.
  std::shared_ptr<const MapSnapshot> add(const FrameTracks& frame);

 private:
  std::unique_ptr<Odometry> start_odometry();
  bool has_grown(const Odometry& odometry, int factor) const;
  bool is_still(const FrameTracks& frame) const;
  void relieve();

  CameraSetup setup_;
  LiveOptions options_;
  std::shared_ptr<solver::Solver> solver_;
  std::unique_ptr<Odometry> current_, successor_;
  std::vector<Observation> last_added_;
  const scene::Map* last_map_ = nullptr;
  int serial_ = 0;
  std::shared_ptr<const MapSnapshot> snapshot_;
};

}  // namespace lktrack::slam
