#pragma once

// The shortest way to use lktrack as a library: push gray frames, get their tracks and the camera path.
// lktrack/job.hpp has all that the command line's jobs can do.
// Pixels and poses follow the conventions of lktrack's files. Failures are std::runtime_error.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace lktrack {

struct SessionOptions {
  int width = 0;
  int height = 0;
  std::string camera_file;  ///< A calibration, as --camera reads it.
  double focal = 0;         ///< Or fx in pixels. With neither, the camera is estimated.
  int max_features = 1000;
  bool solve = true;
  bool close_loops = true;
  std::string tracker = "auto";  ///< auto, gpu, cpu or an index.
  std::string solver = "auto";   ///< auto, cuda or cpu.
};

struct TrackedPoint {
  std::int64_t track_id = 0;
  float x = 0;
  float y = 0;
  float error = 0;
  bool is_last = false;  ///< The track ends here.
};

struct TrackedFrame {
  std::int64_t frame = 0;
  double time = 0;
  std::vector<TrackedPoint> points;
};

/// World-from-camera. The fields after `solved` mean nothing in a lost frame.
struct CameraPose {
  std::int64_t frame = 0;
  double time = 0;
  bool solved = false;
  int segment = 0;
  std::array<double, 3> position{};
  std::array<double, 4> rotation{};  ///< qx, qy, qz, qw.
  double focal = 0;
  double rmse = 0;
};

/// A frame's pose as it is known just after the frame went in.
struct LivePose : CameraPose {
  std::string_view
      status;  ///< `initializing`, `solved`, `lost` or `dropped`. The text lasts as long as the library.
  int inliers = 0;
};

struct ScenePoint {
  int segment = 0;
  std::array<double, 3> position{};
  std::vector<std::int64_t> track_ids;
};

struct SessionResult {
  std::vector<TrackedFrame> last_frames;  ///< Those that push() has not returned.
  std::vector<CameraPose> poses;          ///< One for every frame.
  std::vector<ScenePoint> points;
  std::vector<std::string> warnings;
};

/// One clip. Use it from one thread at a time.
class Session {
 public:
  explicit Session(const SessionOptions& options);
  /// A live session, in which push() calls `on_pose` for its frame before it returns.
  Session(const SessionOptions& options, std::function<void(const LivePose&)> on_pose);
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// Copies an 8-bit gray frame whose rows start `stride` bytes apart. Returns the frames whose tracks have
  /// become final, which lag a few frames behind.
  std::vector<TrackedFrame> push(const std::uint8_t* gray, std::size_t stride, double time);

  /// Ends the clip, and solves it.
  SessionResult finish();

 private:
  class __attribute__((visibility("hidden"))) Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lktrack
#pragma GCC visibility pop
