#include "slam/odometry.hpp"

#include "slam/calibration/self_calibration.hpp"
#include "slam/finalize/solution_builder.hpp"
#include "slam/frontend/parallax.hpp"
#include "slam/frontend/pose_tracker.hpp"
#include "slam/initialization/initializer.hpp"
#include "slam/loop_closing/atlas.hpp"
#include "slam/mapping/keyframe_insertion.hpp"

namespace lktrack::slam {

/// The clip is either being tracked in a map, or searched for the start of a new one, which merges with an
/// older map as soon as it recognises that. A start of its own is safer than a pose from recognised points
/// alone: those may all lie on one picture on a wall. What is left at the end has shown no parallax. It is
/// looked for in the maps, and else tried as the view from a tripod.
class Odometry::Impl {
 public:
  Impl(const CameraSetup& setup, std::shared_ptr<solver::Solver> solver, Log log, const Options& options)
      : setup_(setup), options_(options), log_(std::move(log)), frames_(setup), solver_(std::move(solver)) {}

  void add(const FrameTracks& frame) {
    frames_.add(frame);
    if (setup_.close_loops) atlas_.add_descriptors(frames_.size(), frame, tracker_ ? map_ : nullptr);
    catch_up();
  }

  Solution finish() {
    frames_.close();
    catch_up();
    // A late start sets the search going again, over the frames after it.
    while (search_ && start(search_->settle())) catch_up();
    if (tracker_) stop_tracking();
    pose_the_rest();
    Solution solution = build_solution(context_, atlas_.maps());
    solution.revisits = atlas_.revisits();
    for (const std::string& line : describe(stats_)) context_.log("{}", line);
    return solution;
  }

  const Stats& stats() const { return stats_; }

 private:
  void catch_up() {
    is_posed_.resize(frames_.size());
    while (next_ < frames_.size()) {
      const int frame = next_++;
      if (!tracker_) {
        search_at(frame);
      } else if (tracker_->track(frame)) {
        is_posed_[frame] = true;
      } else if (frame - tracker_->last_posed_frame() >= options_.frontend.tracker_patience) {
        context_.log_at(tracker_->last_posed_frame() + 1,
                        "tracking is lost, and the search for a new start begins");
        stop_tracking();
      }
    }
  }

  void search_at(int frame) {
    if (!search_) search_.emplace(context_, blank_map(frame), frame);
    start(search_->consider(frame));
  }

  /// Fills in backwards from the seed's second keyframe, and leaves a tracker to go on forwards.
  bool start(std::optional<Map> seed) {
    if (!seed) return false;
    ++stats_.initialization.maps_started;
    Map& map = atlas_.add(std::move(*seed));
    for (const int k : {0, 1}) map.record_pose(map.keyframes[k].frame, k, map.camera_state(k));
    const int frame = map.keyframes[1].frame;
    is_posed_[frame] = true;
    track_unposed(map, {0, 1}, -1);
    is_posed_[map.keyframes[0].frame] = true;
    search_.reset();
    map_ = &map;
    tracker_.emplace(tracker_in(map, {0, 1}));
    next_ = frame + 1;
    return true;
  }

  void stop_tracking() {
    tracker_->finish();
    next_ = tracker_->last_posed_frame() + 1;
    tracker_.reset();
    atlas_.release(*map_);
  }

  PoseTracker tracker_in(Map& map, const std::vector<int>& keyframes) {
    return {context_, map, keyframes, [this, &map](int keyframe) { return atlas_.connect(map, keyframe); }};
  }

  /// Tracks in one direction until the map loses the camera or meets a frame that has a pose.
  void track_unposed(Map& map, const std::vector<int>& keyframes, int step) {
    PoseTracker tracker = tracker_in(map, keyframes);
    for (int frame = tracker.last_posed_frame() + step;
         frame >= 0 && frame < frames_.size() && !is_posed_[frame] &&
         std::abs(frame - tracker.last_posed_frame()) <= options_.frontend.tracker_patience;
         frame += step) {
      is_posed_[frame] = tracker.track(frame);
    }
    tracker.finish();
  }

  void pose_the_rest() {
    for (int frame = 0; frame + 1 < frames_.size(); ++frame) {
      if (is_posed_[frame]) continue;
      std::optional<Relocalisation> begin = atlas_.relocalise(frame);
      const bool is_tripod = !begin && !is_posed_[frame + 1];
      if (is_tripod) begin = begin_tripod(frame);
      if (!begin) continue;
      is_posed_[frame] = true;
      for (const int step : {1, -1}) track_unposed(*begin->map, {begin->keyframe}, step);
      if (begin->map->keyframes.size() == 1) {
        atlas_.maps().pop_back();  // A new tripod that no other frame agreed with.
      } else {
        if (is_tripod) {
          ++stats_.initialization.tripods_started;
          context_.log_at(frame,
                          "no pair of frames shows parallax here, so the camera is solved as on a tripod");
        }
        atlas_.release(*begin->map);
      }
    }
  }

  std::optional<Relocalisation> begin_tripod(int frame) {
    const Keypoints keypoints = frames_.keypoints(frame);
    if (count_shared_tracks(keypoints, frames_.keypoints(frame + 1)) <
        options_.initialization.min_tracks_for_tripod)
      return {};
    Map& map = atlas_.add(new_map(context_, false));
    const CameraState origin{{}, map.camera.fx};
    map.record_pose(frame, insert_keyframe(context_, map, frame, origin, -1, keypoints), origin);
    map.keyframes_when_adjusted = 1;
    return Relocalisation{&map, 0};
  }

  /// Within a shot the lens stays, so a new map begins with the last one's. After a cut it begins afresh.
  Map blank_map(int frame) const {
    Map blank = new_map(context_, true);
    const bool is_same_shot =
        frame > 0 && count_shared_tracks(frames_.keypoints(frame - 1), frames_.keypoints(frame)) > 0;
    if (is_same_shot && map_ != nullptr) {
      blank.camera = map_->camera;
      blank.readout = map_->readout;
    }
    return blank;
  }

  CameraSetup setup_;
  Options options_;
  Stats stats_;
  Log log_;
  FrameStore frames_;
  std::shared_ptr<solver::Solver> solver_;
  std::shared_ptr<solver::Solver> host_solver_ = solver::make_solver(solver::SolverKind::cpu);
  Context context_{setup_, options_, frames_, *solver_, *host_solver_, stats_, log_};
  Atlas atlas_{context_};
  std::vector<bool> is_posed_;
  int next_ = 0;
  std::optional<Initializer> search_;
  std::optional<PoseTracker> tracker_;
  Map* map_ = nullptr;  ///< The one that is or was last tracked.
};

Odometry::Odometry(const CameraSetup& setup, std::shared_ptr<solver::Solver> solver, Log log,
                   const Options& options)
    : impl_(std::make_unique<Impl>(setup, std::move(solver), std::move(log), options)) {}

Odometry::~Odometry() = default;

void Odometry::add(const FrameTracks& frame) {
  impl_->add(frame);
}

Solution Odometry::finish() {
  return impl_->finish();
}

const Stats& Odometry::stats() const {
  return impl_->stats();
}

}  // namespace lktrack::slam
