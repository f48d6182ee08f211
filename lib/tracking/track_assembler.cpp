#include "tracking/track_assembler.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace lktrack::tracking {
namespace {

static_assert(static_cast<int>(TrackEnd::cut) == END_CUT && static_cast<int>(TrackEnd::lost) == END_LOST);
static_assert(sizeof(Descriptor) == sizeof(Record::descriptor));

constexpr int probation = 4;     // Frames in which a corner may still prove false.
constexpr float withdrawn = -1;  // As an observation's error.

/// Adding 0 turns −0 into 0.
float to_thousandths(float value) {
  return static_cast<float>(std::rint(1000.0 * value) / 1000 + 0.0);
}

}  // namespace

TrackAssembler::TrackAssembler(int slots, std::vector<std::int64_t> seed_ids)
    : seed_ids_(std::move(seed_ids)), open_(slots) {
  if (!seed_ids_.empty()) next_corner_id_ = *std::ranges::max_element(seed_ids_) + 1;
}

FrameTracks& TrackAssembler::held(std::int64_t ordinal) {
  return held_.at(held_.size() - (added_ - ordinal));
}

void TrackAssembler::withdraw(const OpenTrack& track) {
  for (std::int64_t ordinal = track.first_seen; ordinal <= track.last_seen; ++ordinal) {
    FrameTracks& frame = held(ordinal);
    const auto seen = std::ranges::lower_bound(frame.observations, track.id, {}, &Observation::track_id);
    if (seen != frame.observations.end() && seen->track_id == track.id) seen->error = withdrawn;
    const auto described =
        std::ranges::lower_bound(frame.descriptors, track.id, {}, &TrackDescriptor::track_id);
    if (described != frame.descriptors.end() && described->track_id == track.id)
      frame.descriptors.erase(described);
  }
}

void TrackAssembler::close(std::size_t slot, TrackEnd end) {
  OpenTrack& track = open_[slot];
  std::ranges::lower_bound(held(track.last_seen).observations, track.id, {}, &Observation::track_id)->end =
      end;
  const bool false_corner = end == TrackEnd::depth_edge || end == TrackEnd::slid;
  const bool still_image = end == TrackEnd::clip_end && added_ == 1;
  const bool unproven = track.last_seen - track.first_seen < (false_corner ? probation : 1);
  if (unproven && slot >= seed_ids_.size() && !still_image) withdraw(track);
  track.open = false;
}

void TrackAssembler::open_new(std::span<const Record> records) {
  const auto old_tracks = std::ssize(order_);
  for (std::size_t slot = 0; slot < records.size(); ++slot) {
    const bool taken = slot < seed_ids_.size() ? open_[slot].used : open_[slot].open;
    if ((records[slot].flags & RECORD_OBSERVED) && !taken) order_.push_back(slot);
  }
  const std::span<std::size_t> fresh = std::span(order_).subspan(old_tracks);
  std::ranges::sort(fresh, {}, [&](std::size_t slot) { return records[slot].id; });
  for (const std::size_t slot : fresh)
    open_[slot] = {slot < seed_ids_.size() ? seed_ids_[slot] : next_corner_id_++, added_, added_, true, true};
  const auto id_of = [&](std::size_t slot) { return open_[slot].id; };
  std::ranges::sort(fresh, {}, id_of);
  std::ranges::inplace_merge(order_, order_.begin() + old_tracks, {}, id_of);
}

void TrackAssembler::add(std::int64_t frame, double time, std::span<const Record> records,
                         std::vector<FrameTracks>& done) {
  for (const std::size_t slot : order_) {
    if (records[slot].end != END_NONE) close(slot, static_cast<TrackEnd>(records[slot].end));
  }
  std::erase_if(order_, [&](std::size_t slot) { return !open_[slot].open; });
  open_new(records);

  FrameTracks& tracks =
      held_.emplace_back(FrameTracks{frame, time, (records[0].flags & RECORD_CUT) != 0, {}, {}});
  tracks.observations.reserve(order_.size());
  for (const std::size_t slot : order_) {
    const Record& record = records[slot];
    OpenTrack& track = open_[slot];
    track.fate = record.flags & RECORD_OBSERVED ? TrackEnd::clip_end : static_cast<TrackEnd>(record.doubt);
    if (record.right_x > 0) tracks.right.push_back({track.id, record.right_x, record.right_y});
    if (!(record.flags & RECORD_OBSERVED)) continue;
    track.last_seen = added_;
    tracks.observations.push_back(
        {track.id, to_thousandths(record.x), to_thousandths(record.y), to_thousandths(record.error)});
    describes_ |= (record.flags & RECORD_DESCRIBED) != 0;
    if (!(record.flags & RECORD_DESCRIBED) && !(describes_ && track.first_seen == added_)) continue;
    std::memcpy(tracks.descriptors.emplace_back(TrackDescriptor{track.id}).bits.data(), record.descriptor,
                sizeof(Descriptor));
  }
  ++added_;
  release(MAX_GAP + probation, done);
}

void TrackAssembler::end_shot() {
  for (const std::size_t slot : order_)
    close(slot, open_[slot].fate == TrackEnd::clip_end ? TrackEnd::cut : open_[slot].fate);
  order_.clear();
}

void TrackAssembler::add_between_shots(std::int64_t frame, double time, std::span<const Record> records,
                                       std::vector<FrameTracks>& done) {
  std::vector<Record> seeds_only(records.size());
  std::ranges::copy(records.first(seed_ids_.size()), seeds_only.begin());
  add(frame, time, seeds_only, done);
  end_shot();
}

void TrackAssembler::finish(std::vector<FrameTracks>& done) {
  for (const std::size_t slot : order_) close(slot, open_[slot].fate);
  order_.clear();
  release(0, done);
}

void TrackAssembler::release(std::size_t keep, std::vector<FrameTracks>& done) {
  for (; held_.size() > keep; held_.pop_front()) {
    std::erase_if(held_.front().observations,
                  [](const Observation& seen) { return seen.error == withdrawn; });
    done.push_back(std::move(held_.front()));
  }
}

}  // namespace lktrack::tracking
