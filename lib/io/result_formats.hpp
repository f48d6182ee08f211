#pragma once

// The readers behind io/result_reader.hpp.

#include "io/result_reader.hpp"
#include "io/table_reader.hpp"

namespace lktrack::io {

TrackTable read_track_table(TableReader& table, const std::filesystem::path& path);
Trajectory read_trajectory_table(TableReader& table);
ResultFile read_result_json(const std::filesystem::path& path);

/// Orders frames and observations, and refuses any that is there twice.
void put_in_order(std::vector<FrameTracks>& frames, const std::filesystem::path& path);

/// Written rotations are rounded. One that is further from unit length than that is not a rotation.
inline bool is_nearly_unit(const Quaterniond& rotation) {
  return std::abs(length(rotation) - 1) < 0.02;
}

}  // namespace lktrack::io
