#pragma once

#include <deque>
#include <span>
#include <vector>

#include "core/tracks.hpp"
#include "tracking/layout.hpp"

namespace lktrack::tracking {

/// Turns the device's records into FrameTracks. It holds each frame back until the fate of its tracks is
/// known, to mark their last observations and to drop corners that were never seen again, which are mostly
/// noise, or that slid or straddled an edge from the start.
class TrackAssembler {
 public:
  TrackAssembler(int slots, std::vector<std::int64_t> seed_ids);

  /// Takes one record for each slot, and appends the frames that are now final to `done`.
  void add(std::int64_t frame, double time, std::span<const Record> records, std::vector<FrameTracks>& done);

  /// Ends all tracks with `cut`. A corner that the device goes on following starts again under a new id.
  void end_shot();

  /// Takes a frame in the middle of a transition. It gets only the seeds that start in it, and they end
  /// there.
  void add_between_shots(std::int64_t frame, double time, std::span<const Record> records,
                         std::vector<FrameTracks>& done);

  /// Ends all tracks and appends the remaining frames.
  void finish(std::vector<FrameTracks>& done);

 private:
  struct OpenTrack {
    std::int64_t id = 0;
    std::int64_t first_seen = 0;  ///< An ordinal: frames added before it.
    std::int64_t last_seen = 0;
    bool open = false;
    bool used = false;                   ///< The slot has had a track. A seed's has only one.
    TrackEnd fate = TrackEnd::clip_end;  ///< If the clip ends now.
  };

  FrameTracks& held(std::int64_t ordinal);
  void withdraw(const OpenTrack& track);
  void open_new(std::span<const Record> records);
  void close(std::size_t slot, TrackEnd end);
  void release(std::size_t keep, std::vector<FrameTracks>& done);

  std::vector<std::int64_t> seed_ids_;
  std::int64_t next_corner_id_ = 0;
  std::vector<OpenTrack> open_;
  std::vector<std::size_t> order_;  ///< The slots with a track, by id.
  std::deque<FrameTracks> held_;
  std::int64_t added_ = 0;
  bool describes_ = false;  ///< The device computes descriptors, so each track must start with one.
};

}  // namespace lktrack::tracking
