#pragma once

#include <array>
#include <string_view>

#include "io/result_reader.hpp"

namespace lktrack::compare {

/// How a track finds its partner. Ids suit given points and runs on one device. Other devices and versions
/// number their corners otherwise; by `position`, tracks are partners from where they come within a pixel.
enum class TrackMatch : std::uint8_t { id, position };

/// In the order of TrackMatch.
inline constexpr std::array<std::string_view, 2> track_match_names = {"id", "position"};

/// Distances are between partners, in pixels.
struct TrackComparison {
  std::int64_t expected = 0;  ///< Observations.
  std::int64_t actual = 0;
  std::int64_t pairs = 0;
  double matched = 1;  ///< The pairs' share of the larger file.
  double rms_distance = 0;
  double median_distance = 0;
  double max_distance = 0;
};

TrackComparison compare_tracks(const io::TrackTable& expected, const io::TrackTable& actual,
                               TrackMatch match);

}  // namespace lktrack::compare
