#pragma once

// Reading the logs of an IMU and of GPS. The contents decide the format, not the name. Every failure is an
// InputError that names the file, and what had to be assumed is added to `notes`.

#include <filesystem>

#include "core/telemetry.hpp"

namespace lktrack::sensors {

/// EuRoC's columns, Gyroflow's .gcsv, or a video with a GPMF track.
ImuLog read_imu_log(const std::filesystem::path& file, std::vector<std::string>& notes);

/// DJI subtitles, GPX, a table, or a video with a GPMF track or DJI subtitles.
GpsLog read_gps_log(const std::filesystem::path& file, std::vector<std::string>& notes);

/// The video's own track, or else the log of the same name beside it.
ImuLog read_own_imu_log(const std::filesystem::path& video, std::vector<std::string>& notes);
GpsLog read_own_gps_log(const std::filesystem::path& video, std::vector<std::string>& notes);

}  // namespace lktrack::sensors
