#include "scene/frame_store.hpp"

#include <algorithm>

namespace lktrack::scene {
namespace {

constexpr std::size_t max_unspilled_keypoints = 1 << 20;

}  // namespace

FrameStore::FrameStore(const CameraSetup& setup) : setup_(setup) {
  unspilled_.reserve(max_unspilled_keypoints);
}

int FrameStore::track_of(std::int64_t id) const {
  const auto found = track_of_id_.find(id);
  return found == track_of_id_.end() ? -1 : found->second;
}

int FrameStore::number_track(std::int64_t id) {
  const auto [entry, is_new] = track_of_id_.try_emplace(id, track_count());
  if (is_new) id_of_track_.push_back(id);
  return entry->second;
}

Keypoints FrameStore::number_tracks(const std::vector<Observation>& observations) {
  Keypoints keypoints;
  keypoints.reserve(observations.size());
  // Most ids are those of the frame before, in the same order, and need no search.
  auto before = current_.keypoints.begin();
  for (const Observation& seen : observations) {
    while (before != current_.keypoints.end() && track_id(before->track) < seen.track_id) ++before;
    const bool goes_on = before != current_.keypoints.end() && track_id(before->track) == seen.track_id;
    keypoints.push_back({goes_on ? before->track : number_track(seen.track_id), seen.x, seen.y});
  }
  const auto by_track = [](const Keypoint& a, const Keypoint& b) { return a.track < b.track; };
  if (!std::is_sorted(keypoints.begin(), keypoints.end(), by_track))
    std::sort(keypoints.begin(), keypoints.end(), by_track);
  return keypoints;
}

Keypoints FrameStore::number_right_tracks(const FrameTracks& frame, const Keypoints& left) const {
  Keypoints keypoints;
  keypoints.reserve(frame.right.size());
  auto twin = left.begin();
  for (const Observation& seen : frame.right) {
    while (twin != left.end() && track_id(twin->track) < seen.track_id) ++twin;
    const bool has_twin = twin != left.end() && track_id(twin->track) == seen.track_id;
    if (const int track = has_twin ? twin->track : track_of(seen.track_id); track >= 0)
      keypoints.push_back({track, seen.x, seen.y});
  }
  if (!std::ranges::is_sorted(keypoints, {}, &Keypoint::track))
    std::ranges::sort(keypoints, {}, &Keypoint::track);
  return keypoints;
}

void FrameStore::add(const FrameTracks& frame) {
  Waiting next{frame.frame, frame.time, frame.cut, number_tracks(frame.observations)};
  next.right = number_right_tracks(frame, next.keypoints);
  if (has_current_) store_current(next);
  previous_ = std::move(current_);
  current_ = std::move(next);
  has_current_ = true;
}

void FrameStore::close() {
  if (has_current_) store_current({});
  has_current_ = false;
}

/// A track's velocity is the difference between its neighbours in time, or between itself and its only one.
void FrameStore::measure_slips(Keypoints Waiting::*camera, const Waiting& next) {
  TrackCursor earlier(previous_.*camera), later(next.*camera);
  for (Keypoint& seen : current_.*camera) {
    Vec2d pixels;
    double seconds = 0;
    if (const Keypoint* there = earlier.find(seen.track)) {
      pixels += Vec2d{seen.x - there->x, seen.y - there->y};
      seconds += current_.time - previous_.time;
    }
    if (const Keypoint* there = later.find(seen.track)) {
      pixels += Vec2d{there->x - seen.x, there->y - seen.y};
      seconds += next.time - current_.time;
    }
    const Vec2d slip = seconds > 1e-6 ? pixels * (readout_share(setup_, seen) / seconds) : Vec2d{};
    seen.slip_x = static_cast<float>(slip[0]);
    seen.slip_y = static_cast<float>(slip[1]);
  }
}

void FrameStore::store_current(const Waiting& next) {
  measure_slips(&Waiting::keypoints, next);
  measure_slips(&Waiting::right, next);
  const Keypoints &keypoints = current_.keypoints, &right = current_.right;
  if (unspilled_.size() + keypoints.size() + right.size() > max_unspilled_keypoints) spill();
  stored_.push_back({current_.number, current_.time, current_.is_cut, spilled_ + std::ssize(unspilled_),
                     static_cast<int>(keypoints.size()), static_cast<int>(right.size())});
  unspilled_.insert(unspilled_.end(), keypoints.begin(), keypoints.end());
  unspilled_.insert(unspilled_.end(), right.begin(), right.end());
}

void FrameStore::spill() {
  if (!spool_) spool_.emplace();
  spool_->append(std::as_bytes(std::span(unspilled_)));
  spilled_ += std::ssize(unspilled_);
  unspilled_.clear();
}

Keypoints FrameStore::keypoints(int frame) const {
  return read(stored_[frame].offset, stored_[frame].count);
}

Keypoints FrameStore::right_keypoints(int frame) const {
  return read(stored_[frame].offset + stored_[frame].count, stored_[frame].right_count);
}

Keypoints FrameStore::read(std::int64_t offset, int count) const {
  if (offset >= spilled_) {
    const auto first = unspilled_.begin() + (offset - spilled_);
    return {first, first + count};
  }
  Keypoints keypoints(count);
  spool_->read(offset * sizeof(Keypoint), std::as_writable_bytes(std::span(keypoints)));
  return keypoints;
}

double FrameStore::frame_period() const {
  const double span = size() > 1 ? time(size() - 1) - time(0) : 0;
  return span > 0 ? span / static_cast<double>(number(size() - 1) - number(0)) : 1.0 / 30;
}

}  // namespace lktrack::scene
