#pragma once

#include <filesystem>
#include <optional>

namespace lktrack::options {

/// Where a sensor's log comes from.
struct LogOptions {
  std::filesystem::path file;
  bool is_own = false;           ///< `auto`: the video's own track, or the file of the same name beside it.
  std::optional<double> offset;  ///< The log's time minus the video's, in seconds.

  bool is_given() const { return is_own || !file.empty(); }
};

struct TelemetryOptions {
  LogOptions imu;
  std::filesystem::path imu_calibration;
  LogOptions gps;
};

}  // namespace lktrack::options
