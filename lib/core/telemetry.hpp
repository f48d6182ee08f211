#pragma once

// What an IMU and a GPS receiver recorded, and how well it fits a solve. Times are seconds on a log's own
// clock, and rise.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/solution.hpp"

namespace lktrack {
inline namespace core {

/// In m/s².
inline constexpr double standard_gravity = 9.80665;

struct ImuSample {
  double time = 0;
  Vec3d rate;   ///< In rad/s.
  Vec3d force;  ///< The specific force in m/s², which points up at rest.
};

/// How far a camera's own stabiliser has turned a frame.
struct StabiliserTurn {
  double time = 0;
  Quaterniond image_from_camera;  ///< In the axes of the picture as it is stored.
};

/// What calibration files say.
struct ImuCalibration {
  std::optional<SE3d> camera_from_imu;
  std::optional<double> offset;  ///< The IMU's time minus the camera's.
  /// Kalibr's densities: m/s²/√Hz, m/s³/√Hz and rad/s/√Hz.
  std::optional<double> force_noise, force_walk, rate_noise;
};

struct ImuLog {
  std::string name;  ///< The file, for messages.
  std::vector<ImuSample> samples{};
  bool has_force = false;
  std::vector<StabiliserTurn> stabiliser{};  ///< On the video's clock.
  ImuCalibration calibration{};
};

/// On the WGS 84 ellipsoid, in degrees and metres.
struct Geodetic {
  double latitude = 0;
  double longitude = 0;
  double height = 0;
};

struct GpsFix {
  double time = 0;
  Geodetic position;
};

/// What a log's heights count from.
enum class HeightDatum : std::uint8_t { absolute, take_off, none };

inline constexpr std::array<std::string_view, 3> height_datum_names = {"absolute", "take-off", "none"};

struct GpsLog {
  std::string name;  ///< The file, for messages.
  std::vector<GpsFix> fixes{};
  HeightDatum heights = HeightDatum::absolute;
  std::optional<double> offset{};  ///< The log's time minus the video's, if the user gave it.
};

struct Telemetry {
  std::optional<ImuLog> imu;
  std::optional<GpsLog> gps;
};

/// How a log's clock lies to the video's. A log that overlaps the frames' times shares their clock. Any other
/// counts from its first row.
struct LogClock {
  double epoch = 0;   ///< 0 on a shared clock, and otherwise the log's time at the video's start.
  double offset = 0;  ///< What is left of the log's time minus the video's.
  Provenance source = Provenance::assumed;

  static LogClock between(double log_first, double log_last, double frames_first, double frames_last) {
    if (log_first <= frames_last && frames_first <= log_last) return {};
    // A video's times count from its start, even with --start. Stamps of a calendar do not.
    return {log_first - (frames_first > 1e6 ? frames_first : 0)};
  }
  double shift() const { return epoch + offset; }
};

/// The camera's turn into a frame from the one before, by the gyro.
struct GyroStep {
  std::int64_t frame = 0;
  Quaterniond previous_from_this;
};

struct ImuFit {
  LogClock clock;
  Quaterniond camera_from_imu;
  bool is_mirrored =
      false;  ///< The log's axes are left-handed, so the mounting applies to its negated values.
  Provenance mounting = Provenance::estimated;
  double mounting_sigma_deg = 0;
  bool undoes_stabiliser = false;
  Vec3d gyro_bias;  ///< In rad/s.
  /// Between the gyro's rates and the solved ones.
  double correlation = 0;
  double rate_rmse_deg = 0;                          ///< In degrees a second.
  std::vector<std::array<std::int64_t, 2>> carried;  ///< The first and last frame of each such stretch.
  std::vector<GyroStep> steps;                       ///< In order.
};

/// The IMU's axes that lie nearest to the camera's x, y and z, such as `-y,-x,-z`.
inline std::string nearest_axes(const ImuFit& fit) {
  const Mat3d axes = (fit.is_mirrored ? -1.0 : 1.0) * to_matrix3(fit.camera_from_imu);
  std::string text;
  for (int row = 0; row < 3; ++row) {
    int nearest = 0;
    for (int column = 1; column < 3; ++column) {
      if (std::abs(axes(row, column)) > std::abs(axes(row, nearest))) nearest = column;
    }
    text.append(row > 0 ? "," : "").append(axes(row, nearest) < 0 ? "-" : "").push_back("xyz"[nearest]);
  }
  return text;
}

struct GpsFit {
  Geodetic origin;
  HeightDatum heights = HeightDatum::absolute;
  LogClock clock;
  int fixes = 0;
  int inliers = 0;
  double horizontal_rmse = 0;  ///< Of the inliers, in metres.
  double vertical_rmse = 0;
  double heading_sigma_deg = 0;
};

}  // namespace core
}  // namespace lktrack
