#pragma once

#include <span>

#include "export/report/placement.hpp"
#include "export/scene.hpp"

namespace lktrack::exports {

/// What tracks.js reads.
struct PackedTracks {
  std::string bytes;      ///< A zlib stream.
  std::size_t count = 0;  ///< Of the tracks in it.
  int steps = 0;          ///< Positions are rounded to 1/steps of a pixel.
};

/// The tracks for the report. If they are too many, it keeps the worst and a random sample of the others,
/// each of them whole.
class HeldTracks {
 public:
  explicit HeldTracks(const Solution& solution);

  /// Positions are kept only for the frames that the page shows.
  void add(const FrameTracks& frame, bool is_shown);
  PackedTracks pack(const Scene& scene, std::span<const Placement> placements, std::size_t most_bytes);

  /// All the clip's tracks, held or not.
  std::size_t total() const { return tracks_.size(); }

 private:
  /// A track's positions in consecutive shown frames.
  struct Run {
    int start = 0;
    std::vector<std::array<float, 2>> pixels;
  };
  struct Track {
    std::int64_t first_frame = 0, last_frame = 0;
    int observations = 0;
    std::optional<double> rmse;
    std::optional<TrackRole> role;
    double rank = 0;  ///< From 0 to 1. The track is held while this is below `share_`.
    std::vector<Run> runs;
  };

  Track& track(std::int64_t id);
  void thin(double factor);
  std::string encode_facts(std::span<const std::int64_t> ids, const Scene& scene,
                           std::span<const Placement> placements) const;
  std::string encode_positions(std::span<const std::int64_t> ids, int steps) const;

  std::unordered_map<std::int64_t, Track> tracks_;
  double share_ = 1;
  std::size_t positions_ = 0;
  int shown_frames_ = 0;
};

}  // namespace lktrack::exports
