#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "camera/camera.hpp"
#include "core/frame.hpp"
#include "planar/options.hpp"
#include "tracking/device.hpp"
#include "video/source.hpp"

namespace lktrack::planar {

/// The (x, y) pixels of four corners, in order around the plane, either way round.
using Corners = std::array<std::array<double, 2>, 4>;

/// Hands out the frames `from` to `to`, both included and clamped to the clip, until the callback returns
/// false. With `to < from` it goes backwards. Indices may skip.
using FrameReader = std::function<void(std::int64_t from, std::int64_t to,
                                       const std::function<bool(const video::ColourFrame&)>&)>;

/// The plane to follow. All callbacks run on the caller's thread.
struct PlaneQuery {
  Corners corners{};
  std::int64_t frame = 0;  ///< The key frame, in which the corners are given.

  /// Optional. Asked for while the reader hands out that frame. Pixels that are 0 hide the plane, and an
  /// empty image hides nothing.
  std::function<GrayImage(std::int64_t frame)> mask{};

  /// With it, the lens's distortion is modelled. Corners are pixels of the picture either way.
  std::optional<Camera> camera{};

  /// Optional. Gets the number of frames read so far, and stops the work by returning false.
  std::function<bool(std::int64_t frames)> progress{};

  Options options{};
};

struct PlaneFrame {
  std::int64_t index = 0;
  double time = 0;
  bool solved = false;
  Corners corners{};      ///< In a lost frame, those of the last solved frame on the way from the key frame.
  double confidence = 0;  ///< From 0 to 1, and 0 in a lost frame.
};

/// Throws UsageError unless the corners are finite and form a convex quadrilateral of a usable size.
void validate_corners(const Corners& corners);

/// Follows the plane forwards from its key frame and then backwards, and returns the frames in the clip's
/// order. After a stop, it returns those that were read.
///
/// Throws UsageError if the corners are invalid or enclose none of the picture, or if the clip lacks the key
/// frame. Throws InputError if a mask or the camera has another size than the clip, and DeviceError.
std::vector<PlaneFrame> track_plane(const PlaneQuery& query, const FrameReader& read,
                                    const std::shared_ptr<tracking::TrackerDevice>& device);

}  // namespace lktrack::planar
