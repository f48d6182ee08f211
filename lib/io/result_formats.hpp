#pragma once

// The readers behind io/result_reader.hpp.

#include "core/text.hpp"
#include "io/result_reader.hpp"
#include "io/table_reader.hpp"

namespace lktrack::io {

/// With `only_visible`, rows whose `visible` is 0 are passed over.
TrackTable read_track_table(TableReader& table, const std::filesystem::path& path, bool only_visible = false);
Trajectory read_trajectory_table(TableReader& table);
ResultFile read_result_json(const std::filesystem::path& path);

/// Orders frames and observations, and refuses any that is there twice.
void put_in_order(std::vector<FrameTracks>& frames, const std::filesystem::path& path);

/// Another program may use the column for something else, so an unknown word is no error.
inline TrackEnd track_end_named(std::string_view word) {
  return from_name<TrackEnd>(track_end_names, lower_case(word)).value_or(TrackEnd::none);
}

/// Written rotations are rounded. One that is further from unit length than that is not a rotation.
inline bool is_nearly_unit(const Quaterniond& rotation) {
  return std::abs(length(rotation) - 1) < 0.02;
}

}  // namespace lktrack::io
