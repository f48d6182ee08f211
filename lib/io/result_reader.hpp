#pragma once

// Reading tracks, trajectories and points, whether lktrack or another program wrote them.
// Every failure is an InputError.

#include <filesystem>
#include <optional>
#include <vector>

#include "core/camera_setup.hpp"
#include "core/solution.hpp"
#include "core/tracks.hpp"

namespace lktrack::io {

/// Frame numbers in files and options go up to this.
inline constexpr std::int64_t max_frame_number = 1'000'000'000;

struct TrackTable {
  std::vector<FrameTracks> frames;  ///< Ordered by number, their observations by id.
  bool has_times = false;
  std::optional<CameraSetup> setup;  ///< Only lktrack's JSON has it, and lists frames without tracks.
};

struct Trajectory {
  std::vector<FramePose> frames;  ///< In the order of their times.
  bool has_times = false;
  bool lists_every_frame = false;  ///< With its number, lost ones too. Otherwise `frame` counts rows.
};

struct ResultFile {
  std::optional<TrackTable> tracks;
  std::optional<Trajectory> trajectory;
};

/// lktrack's JSON, or a table: tracks, or a trajectory in lktrack's CSV, TUM or KITTI form.
ResultFile read_result(const std::filesystem::path& path);

/// lktrack's JSON, or a table with frame, track_id, x and y.
TrackTable read_tracks(const std::filesystem::path& path);

/// A table with frame, track_id, x and y, without the rows whose `visible` is 0, as `follow` writes them.
TrackTable read_visible_tracks(const std::filesystem::path& path);

/// A table with x and y, and optionally track_id, frame, guess_x and guess_y.
std::vector<SeedPoint> read_points(const std::filesystem::path& path);

}  // namespace lktrack::io
