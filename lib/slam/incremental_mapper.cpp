#include "slam/incremental_mapper.hpp"

#include "slam/calibration/self_calibration.hpp"
#include "slam/finalize/finish_maps.hpp"
#include "slam/frontend/parallax.hpp"
#include "slam/mapping/keyframe_insertion.hpp"
#include "slam/stereo/stereo_mapping.hpp"

namespace lktrack::slam {

IncrementalMapper::IncrementalMapper(const Context& context, DescriptorIndex& descriptors, int first_frame)
    : context_(context),
      adjuster_(context),
      atlas_(context, descriptors, adjuster_),
      first_(first_frame),
      next_(first_frame),
      end_(first_frame) {}

Reconstruction IncrementalMapper::finish() {
  // A late start sets the search going again, over the frames after it.
  while (search_ && start(search_->settle())) advance(end_);
  if (tracker_) stop_tracking();
  pose_the_rest();
  return {first_, end_, finish_maps(context_, std::move(atlas_.maps())), atlas_.revisits()};
}

void IncrementalMapper::advance(int end) {
  end_ = end;
  is_posed_.resize(end_);
  while (next_ < end_) {
    const int frame = next_++;
    if (!tracker_) {
      search_at(frame);
    } else if (tracker_->track(frame)) {
      is_posed_[frame] = true;
    } else if (frame - tracker_->last_posed_frame() >= context_.options.frontend.tracker_patience) {
      context_.log_at(tracker_->last_posed_frame() + 1,
                      "tracking is lost, and the search for a new start begins");
      stop_tracking();
    }
  }
}

void IncrementalMapper::search_at(int frame) {
  if (context_.setup.right && start(start_from_pair(context_, blank_map(frame), frame))) return;
  if (!search_) search_.emplace(context_, blank_map(frame), frame);
  start(search_->consider(frame));
}

/// Fills in backwards from the seed's last keyframe, and leaves a tracker to go on forwards.
bool IncrementalMapper::start(std::optional<Map> seed) {
  if (!seed) return false;
  ++context_.stats.initialization.maps_started;
  Map& map = atlas_.add(std::move(*seed));
  const std::vector<int> keyframes = map.keyframes_in_time_order();
  for (const int k : keyframes) map.record_pose(map.keyframes[k].frame, k, map.camera_state(k));
  const int frame = map.keyframes.back().frame;
  is_posed_[frame] = true;
  track_unposed(map, keyframes, -1);
  is_posed_[map.keyframes[0].frame] = true;
  search_.reset();
  map_ = &map;
  tracker_.emplace(tracker_in(map, keyframes));
  next_ = frame + 1;
  return true;
}

void IncrementalMapper::stop_tracking() {
  tracker_->finish();
  next_ = tracker_->last_posed_frame() + 1;
  tracker_.reset();
  atlas_.release(*map_);
}

PoseTracker IncrementalMapper::tracker_in(Map& map, const std::vector<int>& keyframes) {
  return {context_, map, adjuster_, keyframes,
          [this, &map](int keyframe) { return atlas_.connect(map, keyframe); }};
}

/// Tracks in one direction until the map loses the camera or meets a frame that has a pose.
void IncrementalMapper::track_unposed(Map& map, const std::vector<int>& keyframes, int step) {
  PoseTracker tracker = tracker_in(map, keyframes);
  for (int frame = tracker.last_posed_frame() + step;
       frame >= first_ && frame < end_ && !is_posed_[frame] &&
       std::abs(frame - tracker.last_posed_frame()) <= context_.options.frontend.tracker_patience;
       frame += step) {
    is_posed_[frame] = tracker.track(frame);
  }
  tracker.finish();
}

void IncrementalMapper::pose_the_rest() {
  for (int frame = first_; frame + 1 < end_; ++frame) {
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
        ++context_.stats.initialization.tripods_started;
        context_.log_at(frame,
                        "no pair of frames shows parallax here, so the camera is solved as on a tripod");
      }
      atlas_.release(*begin->map);
    }
  }
}

std::optional<Relocalisation> IncrementalMapper::begin_tripod(int frame) {
  const Keypoints keypoints = context_.keypoints(frame);
  if (count_shared_tracks(keypoints, context_.keypoints(frame + 1)) <
      context_.options.initialization.min_tracks_for_tripod)
    return {};
  Map& map = atlas_.add(new_map(context_, false));
  const CameraState origin{{}, map.camera.fx};
  map.record_pose(frame, insert_keyframe(context_, map, frame, origin, -1, keypoints), origin);
  map.keyframes_when_adjusted = 1;
  return Relocalisation{&map, 0};
}

/// Within a shot the lens stays, so a new map begins with the last one's. After a cut it begins afresh.
Map IncrementalMapper::blank_map(int frame) const {
  Map blank = new_map(context_, true);
  const bool is_same_shot =
      frame > first_ && count_shared_tracks(context_.keypoints(frame - 1), context_.keypoints(frame)) > 0;
  if (is_same_shot && map_ != nullptr) {
    blank.camera = map_->camera;
    blank.readout = map_->readout;
  }
  return blank;
}

}  // namespace lktrack::slam
