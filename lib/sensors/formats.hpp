#pragma once

// The parsers behind logs.hpp. They give what a file says, and logs.cpp checks whether that is possible.

#include <filesystem>
#include <span>

#include "core/telemetry.hpp"

namespace lktrack::sensors {

/// An hour of an IMU at 1 kHz is about this large as text.
inline constexpr std::size_t max_log_bytes = std::size_t{512} << 20;

/// The start of a text file in lower case, where it says what it is.
std::string opening_of(const std::filesystem::path& file);

ImuLog read_imu_table(const std::filesystem::path& file);
GpsLog read_gps_table(const std::filesystem::path& file);
GpsLog parse_gpx(std::string_view text, const std::string& name);

/// A piece of a video's data or subtitle track, at its time in the video.
struct TimedBytes {
  double time = 0;
  double duration = 0;
  std::string bytes;
};

std::vector<TimedBytes> parse_subrip(std::string_view text, const std::string& name);
GpsLog parse_dji_subtitles(std::span<const TimedBytes> subtitles, const std::string& name);

/// Each is empty if the payloads lack that sensor. A damaged payload is passed over, with a note.
ImuLog parse_gpmf_imu(std::span<const TimedBytes> payloads, const std::string& name,
                      std::vector<std::string>& notes);
GpsLog parse_gpmf_gps(std::span<const TimedBytes> payloads, const std::string& name,
                      std::vector<std::string>& notes);

enum class TrackKind : std::uint8_t { gpmf, subtitles };

/// Empty if the video has no such track.
std::vector<TimedBytes> read_video_track(const std::filesystem::path& video, TrackKind kind);

}  // namespace lktrack::sensors
