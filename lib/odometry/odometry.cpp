#include "odometry/odometry.hpp"

#include "odometry/atlas.hpp"
#include "odometry/follower.hpp"
#include "odometry/parallax.hpp"
#include "odometry/self_calibration.hpp"
#include "odometry/solution_builder.hpp"
#include "odometry/start_search.hpp"

namespace lktrack {
namespace {

/// Tracks can skip a few frames, so a follower gives up only after this many failures in a row.
constexpr int follower_patience = 6;

constexpr int min_tracks_for_tripod = 12;

}  // namespace

/// The clip is either being followed in a map, or searched for the start of a new one, which merges with an
/// older map as soon as it recognises that. A start of its own is safer than a pose from recognised points
/// alone: those may all lie on one picture on a wall. What is left at the end has shown no parallax. It is
/// looked for in the maps, and else tried as the view from a tripod.
class Odometry::Impl {
 public:
  Impl(const OdometryOptions& options, std::shared_ptr<Solver> solver)
      : options_(options), frames_(options), solver_(std::move(solver)) {}

  void add(const FrameTracks& frame) {
    frames_.add(frame);
    if (options_.close_loops) atlas_.note_looks(frames_.size(), frame, follower_ ? map_ : nullptr);
    catch_up();
  }

  Solution finish() {
    frames_.close();
    catch_up();
    // A late start sets the search going again, over the frames after it.
    while (search_ && start(search_->settle())) catch_up();
    if (follower_) stop_following();
    pose_the_rest();
    Solution solution = build_solution(context_, atlas_.maps());
    solution.revisits = atlas_.revisits();
    return solution;
  }

 private:
  void catch_up() {
    is_posed_.resize(frames_.size());
    while (next_ < frames_.size()) {
      const int frame = next_++;
      if (!follower_) {
        search_at(frame);
      } else if (follower_->follow(frame)) {
        is_posed_[frame] = true;
      } else if (frame - follower_->last_posed_frame() >= follower_patience) {
        stop_following();
      }
    }
  }

  void search_at(int frame) {
    if (!search_) search_.emplace(context_, blank_map(frame), frame);
    start(search_->consider(frame));
  }

  /// Fills in backwards from the seed's second keyframe, and leaves a follower to go on forwards.
  bool start(std::optional<Map> seed) {
    if (!seed) return false;
    Map& map = atlas_.add(std::move(*seed));
    for (const int k : {0, 1}) map.record_pose(map.keyframes[k].frame, k, map.placement(k));
    const int frame = map.keyframes[1].frame;
    is_posed_[frame] = true;
    follow_unposed(map, {0, 1}, -1);
    is_posed_[map.keyframes[0].frame] = true;
    search_.reset();
    map_ = &map;
    follower_.emplace(follower_in(map, {0, 1}));
    next_ = frame + 1;
    return true;
  }

  void stop_following() {
    follower_->finish();
    next_ = follower_->last_posed_frame() + 1;
    follower_.reset();
    atlas_.release(*map_);
  }

  Follower follower_in(Map& map, const std::vector<int>& keyframes) {
    return {context_, map, keyframes, [this, &map](int keyframe) { return atlas_.connect(map, keyframe); }};
  }

  /// Follows in one direction until the map loses the camera or meets a frame that has a pose.
  void follow_unposed(Map& map, const std::vector<int>& keyframes, int step) {
    Follower follower = follower_in(map, keyframes);
    for (int frame = follower.last_posed_frame() + step;
         frame >= 0 && frame < frames_.size() && !is_posed_[frame] &&
         std::abs(frame - follower.last_posed_frame()) <= follower_patience;
         frame += step) {
      is_posed_[frame] = follower.follow(frame);
    }
    follower.finish();
  }

  void pose_the_rest() {
    for (int frame = 0; frame + 1 < frames_.size(); ++frame) {
      if (is_posed_[frame]) continue;
      std::optional<Recovery> begin = atlas_.recover(frame);
      if (!begin && !is_posed_[frame + 1]) begin = begin_tripod(frame);
      if (!begin) continue;
      is_posed_[frame] = true;
      for (const int step : {1, -1}) follow_unposed(*begin->map, {begin->keyframe}, step);
      if (begin->map->keyframes.size() == 1) {
        atlas_.maps().pop_back();  // A new tripod that no other frame agreed with.
      } else {
        atlas_.release(*begin->map);
      }
    }
  }

  std::optional<Recovery> begin_tripod(int frame) {
    const Sightings sightings = frames_.sightings(frame);
    if (count_shared_tracks(sightings, frames_.sightings(frame + 1)) < min_tracks_for_tripod) return {};
    Map& map = atlas_.add(new_map(context_, false));
    const Placement origin{{}, map.camera.fx};
    map.record_pose(frame, map.add_keyframe(frame, origin, -1, sightings), origin);
    map.keyframes_when_adjusted = 1;
    return Recovery{&map, 0};
  }

  /// Within a shot the lens stays, so a new map begins with the last one's. After a cut it begins afresh.
  Map blank_map(int frame) const {
    Map blank = new_map(context_, true);
    const bool is_same_shot =
        frame > 0 && count_shared_tracks(frames_.sightings(frame - 1), frames_.sightings(frame)) > 0;
    if (is_same_shot && map_ != nullptr) {
      blank.camera = map_->camera;
      blank.readout = map_->readout;
    }
    return blank;
  }

  OdometryOptions options_;
  FrameStore frames_;
  std::shared_ptr<Solver> solver_;
  std::shared_ptr<Solver> host_solver_ = make_solver(SolverKind::cpu);
  Context context_{options_, frames_, *solver_, *host_solver_};
  Atlas atlas_{context_};
  std::vector<bool> is_posed_;
  int next_ = 0;
  std::optional<StartSearch> search_;
  std::optional<Follower> follower_;
  Map* map_ = nullptr;  ///< The one that is or was last followed.
};

Odometry::Odometry(const OdometryOptions& options, std::shared_ptr<Solver> solver)
    : impl_(std::make_unique<Impl>(options, std::move(solver))) {}

Odometry::~Odometry() = default;

void Odometry::add(const FrameTracks& frame) {
  impl_->add(frame);
}

Solution Odometry::finish() {
  return impl_->finish();
}

}  // namespace lktrack
