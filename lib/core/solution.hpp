#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "camera/camera.hpp"
#include "math/se3.hpp"

namespace lktrack {
inline namespace core {

struct GpsFit;
struct ImuFit;

/// How the camera moves at a frame. Only `free` translates.
enum class Motion : std::uint8_t { stationary, rotation, free };

/// The values of the `motion` column, in the order of Motion.
inline constexpr std::array<std::string_view, 3> motion_names = {"static", "rotation", "free"};

/// One row of the trajectory. The fields after `solved` mean nothing in a lost frame.
struct FramePose {
  std::int64_t frame = 0;
  double time = 0;
  bool solved = false;
  int segment = 0;  ///< An index into Solution::segments.
  Motion motion = Motion::free;
  SE3d world_from_camera;  ///< x right, y down, z forward.
  double focal = 0;        ///< fx in pixels. fy keeps the ratio of the segment's camera.
  int inliers = 0;
  double rmse = 0;          ///< Of the inliers' reprojection distances, in pixels.
  bool is_carried = false;  ///< The pose comes from an IMU, so it has no inliers.
};

/// A point of the scene. Several tracks share one where it was found again.
struct SolvedLandmark {
  int segment = 0;
  Vec3d position;
  std::vector<std::int64_t> track_ids;
  double rmse = 0;          ///< In pixels.
  double parallax_deg = 0;  ///< The widest angle between its rays. Its depth is weak when this is small.
};

/// A value that was either given, estimated, or left at its prior because the motion does not show it.
enum class Provenance : std::uint8_t { given, estimated, assumed };

inline constexpr std::array<std::string_view, 3> provenance_names = {"given", "estimated", "assumed"};

/// A camera and how far to trust it. Each sigma is one standard deviation, and 0 unless estimated.
struct CameraEstimate {
  Camera camera;  ///< With a zoom, its focal length is the median.
  Provenance focal = Provenance::given;
  Provenance distortion = Provenance::given;
  Provenance principal_point = Provenance::given;
  Provenance readout = Provenance::given;
  double readout_seconds = 0;  ///< From the top row to the bottom row.
  double focal_sigma = 0;
  double k1_sigma = 0;
  double principal_point_sigma = 0;
  double readout_sigma_seconds = 0;
};

/// How far a solve can be trusted, from best to worst.
enum class Verdict : std::uint8_t { good, doubtful, failed };

inline constexpr std::array<std::string_view, 3> verdict_names = {"good", "doubtful", "failed"};

/// Why a verdict is not `good`.
struct Reason {
  std::string code;     ///< For programs, such as `stabilised`.
  std::string message;  ///< The likely cause, and what to do.
  std::int64_t first_frame = 0;
  std::int64_t last_frame = 0;
};

inline std::string describe(const Reason& reason) {
  return "frames " + std::to_string(reason.first_frame) + " to " + std::to_string(reason.last_frame) + ": " +
         reason.message;
}

/// As it is solved, a world has the axes of its first camera, whose y points down.
enum class UpAxis : std::uint8_t { y, z, minus_y };

inline constexpr std::array<std::string_view, 3> up_axis_names = {"y", "z", "-y"};

/// A segment's coordinates, once the user has chosen them or a sensor has measured them.
struct World {
  UpAxis up = UpAxis::minus_y;
  bool has_ground = false;  ///< The floor is level, and at height 0.
};

/// Frames that share one coordinate frame and scale.
struct Segment {
  std::int64_t first_frame = 0;
  std::int64_t last_frame = 0;
  std::int64_t solved_frames = 0;
  int keyframes = 0;
  Motion motion = Motion::free;  ///< The most general motion of its frames.
  CameraEstimate calibration;
  double rmse = 0;
  double median_parallax_deg = 0;
  Verdict verdict = Verdict::good;
  std::vector<Reason> reasons{};
  std::optional<World> world{};  ///< Set by --ground, --origin, --up, --imu or --gps.
  bool is_metric = false;        ///< Its unit of length is the metre.
  /// Standard deviations, where an IMU or GPS gave the scale, as a share of it, or the direction of up.
  std::optional<double> scale_sigma{};
  std::optional<double> up_sigma_deg{};
  std::shared_ptr<const GpsFit> gps{};  ///< Set if its world is east, north and up.
};

struct LostStretch {
  std::int64_t first_frame = 0;
  std::int64_t last_frame = 0;
  std::string reason;
};

/// A place that was recognised: the camera found again after a loss, or a loop closed.
struct Revisit {
  enum class Kind : std::uint8_t { recovery, loop };
  Kind kind = Kind::loop;
  std::int64_t frame = 0;
  std::int64_t earlier_frame = 0;
  int matches = 0;
};

/// What a track turned out to follow.
enum class TrackRole : std::uint8_t { scene, moving, overlay, outlier, unused };

inline constexpr std::array<std::string_view, 5> track_role_names = {"scene", "moving", "overlay", "outlier",
                                                                     "unused"};

/// How well one track fits the solved cameras. `segment` and `rmse` mean nothing for an unused track.
struct TrackResidual {
  std::int64_t track_id = 0;
  int segment = 0;
  std::int64_t first_frame = 0;
  std::int64_t last_frame = 0;
  int observations = 0;
  double rmse = 0;  ///< In pixels.
  TrackRole role = TrackRole::unused;
  std::optional<Vec3d> position{};  ///< Of a track of the scene whose depth is measured.
};

struct Solution {
  std::vector<FramePose> frames;  ///< One for every frame, in order.
  std::vector<Segment> segments;
  std::vector<SolvedLandmark> landmarks;  ///< Only points with a finite, measured depth.
  std::vector<LostStretch> losses;
  std::vector<Revisit> revisits;
  std::vector<std::string> warnings;
  Verdict verdict = Verdict::failed;
  std::vector<Reason> reasons;
  std::vector<TrackResidual> residuals;  ///< Ordered by id. Empty unless they were asked for.
  std::shared_ptr<const ImuFit> imu{};   ///< Set if an IMU's log was given, and fits the clip.
};

}  // namespace core
}  // namespace lktrack
