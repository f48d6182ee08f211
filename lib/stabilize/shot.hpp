#pragma once

// What is known of the frames between two cuts, and how a steady pixel finds its source. Pixels are those of
// the upright frame.

#include <array>
#include <string_view>
#include <vector>

#include "camera/camera.hpp"
#include "stabilize/move.hpp"

namespace lktrack::stabilize {

/// Where the motion into a frame comes from. The first frame of a shot has none.
enum class Basis : std::uint8_t { solve, tracks, gyro, none };

inline constexpr std::array<std::string_view, 4> basis_names = {"solve", "tracks", "gyro", "none"};

struct FrameMotion {
  std::int64_t frame = 0;
  double time = 0;
  Basis basis = Basis::none;
  Mat3d previous_from_this = Mat3d::identity();  ///< Between rays.
  Move sweep;                                    ///< Of the camera, from the first line's time to the last's.
  Move correction;                               ///< From the steady camera's rays to this frame's.
};

struct Shot {
  Camera lens;  ///< Of the source and of the steady picture.
  double readout =
      0;  ///< In seconds, from the top to the bottom. It is negative if the sensor reads upwards.
  bool reads_along_x = false;  ///< Then the readout runs from left to right.
  std::vector<FrameMotion> frames;
  double kept = 1;          ///< The share of the steady camera's width and height that is shown.
  bool is_limited = false;  ///< The largest crop has left some motion in.

  /// When a pixel is exposed, in shares of the readout after the middle line.
  double delay_of(const Vec2d& pixel) const {
    return reads_along_x ? pixel[0] / (lens.width - 1) - 0.5 : pixel[1] / (lens.height - 1) - 0.5;
  }
  /// The ray behind a pixel of the steady picture, when that shows `share` of the camera's view.
  Vec3d steady_ray(const Vec2d& pixel, double share) const;
  /// The share of the width and height that a frame loses, by the crop and by its own enlargement.
  double crop_of(const FrameMotion& frame) const {
    return std::fmax(0, 1 - kept / (1 + frame.correction[zoom_axis]));
  }
};

/// Finds the rays of the steady camera in one source frame.
class SourceView {
 public:
  SourceView(const Shot& shot, const Move& correction, const Move& sweep)
      : shot_(shot), source_from_steady_(homography_of(correction)), sweep_(sweep) {}
  SourceView(const Shot& shot, const FrameMotion& frame) : SourceView(shot, frame.correction, frame.sweep) {}

  Vec2d pixel_of(const Vec3d& steady_ray) const;

 private:
  const Shot& shot_;
  Mat3d source_from_steady_;
  Move sweep_;
};

/// Pixel centres along the picture's border: `count` on the top side, and as many on the right, the bottom
/// and the left. Each side starts at a corner and ends at the next, clockwise.
std::vector<Vec2d> border_pixels(const Camera& lens, int count);

}  // namespace lktrack::stabilize
