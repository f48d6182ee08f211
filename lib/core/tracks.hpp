#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace lktrack {
inline namespace core {

/// Why a track ended.
enum class TrackEnd : std::uint8_t {
  none,
  left_image,
  masked,
  low_texture,
  lost,
  occluded,
  depth_edge,
  slid,
  cut,
  clip_end,
};

/// The values of the `end` column, in the order of TrackEnd.
inline constexpr std::array<std::string_view, 10> track_end_names = {
    "", "left_image", "masked", "low_texture", "lost", "occluded", "depth_edge", "slid", "cut", "clip_end"};

/// Where one track is in one frame. Pixel (0, 0) is the centre of the top-left pixel.
///
/// The tracker rounds x, y and error to three decimals, as they are written, so solving from a file
/// repeats solving from the video.
struct Observation {
  std::int64_t track_id = 0;
  float x = 0;
  float y = 0;
  float error = 0;                ///< The patch residual, in gray levels.
  TrackEnd end = TrackEnd::none;  ///< Set on a track's last observation.
};

/// 256 bits that describe the look of a track, compared by Hamming distance.
using Descriptor = std::array<std::uint64_t, 4>;

struct TrackDescriptor {
  std::int64_t track_id = 0;
  Descriptor bits{};
};

/// All that the tracker knows of one frame.
struct FrameTracks {
  std::int64_t frame = 0;
  double time = 0;
  bool cut = false;                          ///< This frame starts a new shot.
  std::vector<Observation> observations;     ///< Ordered by id.
  std::vector<TrackDescriptor> descriptors;  ///< Of tracks that are new or have changed, ordered by id.
  /// Where the second camera of a stereo pair sees them, ordered by id. While the first camera's picture is
  /// bad, these go on without it.
  std::vector<Observation> right{};
};

/// A point that the user asks to have tracked.
struct SeedPoint {
  std::optional<std::int64_t> track_id;
  std::optional<std::int64_t> frame;  ///< Where it starts; by default the first frame that is tracked.
  float x = 0;
  float y = 0;
  std::optional<std::array<float, 2>> guess;  ///< Its expected position in the next frame.
};

}  // namespace core
}  // namespace lktrack
