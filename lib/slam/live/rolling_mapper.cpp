#include "slam/live/rolling_mapper.hpp"

#include <algorithm>
#include <cmath>

#include "slam/context.hpp"

namespace lktrack::slam {
namespace {

std::shared_ptr<const MapSnapshot> take_snapshot(const Map& map, const FrameStore& frames,
                                                 const FrameTracks& newest, int serial) {
  const auto snapshot = std::make_shared<MapSnapshot>();
  snapshot->serial = serial;
  Map& copy = snapshot->map;
  copy.is_metric = map.is_metric;
  copy.camera = map.camera;
  copy.readout = map.readout;
  copy.noise = map.noise;
  copy.tolerances = map.tolerances;
  for (const Keyframe& keyframe : map.keyframes) {
    Keyframe& bare = copy.keyframes.emplace_back();
    bare.cam_from_world = keyframe.cam_from_world;
    bare.own_focal = keyframe.own_focal;
    bare.typical_rho = keyframe.typical_rho;
    snapshot->frame_numbers.push_back(frames.number(keyframe.frame));
  }
  for (const Observation& seen : newest.observations) {
    const Landmark* point = map.find_inlier(frames.track_of(seen.track_id));
    if (point == nullptr) continue;
    Landmark& bare = copy.landmarks.emplace_back(Landmark{point->bearing, point->inverse_depth, {}});
    bare.rho_information = point->rho_information;
    bare.weight = point->weight;
    bare.anchor = point->anchor;
    snapshot->track_ids.push_back(seen.track_id);
  }
  const PosedFrame& last = *std::ranges::max_element(map.posed, {}, &PosedFrame::frame);
  snapshot->newest_frame = frames.number(last.frame);
  snapshot->newest_state = map.camera_state(last);
  return snapshot;
}

}  // namespace

// A GPU would have to share its time with the tracker, on which every pose waits.
RollingMapper::RollingMapper(const CameraSetup& setup, const LiveOptions& options)
    : setup_(setup), options_(options), solver_(solver::make_solver(solver::SolverKind::cpu)) {
  current_ = start_odometry();
}

std::unique_ptr<Odometry> RollingMapper::start_odometry() {
  if (snapshot_) setup_.camera = snapshot_->map.camera;
  Options options;
  options.frontend.keyframe_baseline = options_.keyframe_baseline;
  options.mapping.observation_budget = options_.observation_budget;
  return std::make_unique<Odometry>(setup_, solver_, Log(), options);
}

bool RollingMapper::has_grown(const Odometry& odometry, int factor) const {
  const Map* map = odometry.tracked_map();
  return odometry.frames().size() >= factor * options_.frames_to_retire ||
         (map != nullptr && map->keyframes.size() >= factor * options_.keyframes_to_retire);
}

bool RollingMapper::is_still(const FrameTracks& frame) const {
  std::size_t still = 0;
  for_each_continued(last_added_, frame.observations, [&](const Observation& before, const Observation& now) {
    still += std::hypot(now.x - before.x, now.y - before.y) < options_.still_distance;
  });
  return static_cast<double>(still) > options_.still_share * static_cast<double>(frame.observations.size());
}

void RollingMapper::relieve() {
  if (!has_grown(*current_, 1)) return;
  const Map* next = successor_ ? successor_->tracked_map() : nullptr;
  if (!successor_ || (next == nullptr && has_grown(*successor_, 1))) successor_ = start_odometry();
  const bool is_ready = next != nullptr && next->keyframes.size() >= options_.keyframes_to_take_over;
  if (!is_ready && current_->tracked_map() != nullptr && !has_grown(*current_, options_.patience)) return;
  current_ = std::move(successor_);
  last_map_ = nullptr;
}

std::shared_ptr<const MapSnapshot> RollingMapper::add(const FrameTracks& frame) {
  // A stereo pair starts a map without moving.
  if ((snapshot_ || !setup_.right) && is_still(frame)) return snapshot_;
  last_added_ = frame.observations;
  current_->add(frame);
  if (successor_) successor_->add(frame);
  relieve();
  const Map* map = current_->tracked_map();
  serial_ += map != last_map_;
  last_map_ = map;
  snapshot_ = map == nullptr ? nullptr : take_snapshot(*map, current_->frames(), frame, serial_);
  return snapshot_;
}

}  // namespace lktrack::slam
