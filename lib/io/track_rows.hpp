#pragma once

// Tracks as text. A job writes millions of these rows, so they bypass general formatting.

#include <string>
#include <string_view>

#include "core/tracks.hpp"

namespace lktrack::io {

inline constexpr std::string_view tracks_csv_header = "frame,time,track_id,x,y,error,end\n";

/// Larger coordinates are refused when read: no frame is this large, and floats stop holding them well.
inline constexpr double max_coordinate = 1e6;

/// Rounds a frame to the very numbers that reading its text gives: three decimals for pixels and errors,
/// six for the time. Observations that are not finite go.
void round_as_written(FrameTracks& frame);

/// One row for each observation.
void append_tracks_csv(std::string& text, const FrameTracks& frame);

/// One object for the frame, without a line end.
void append_tracks_json(std::string& text, const FrameTracks& frame);

}  // namespace lktrack::io
