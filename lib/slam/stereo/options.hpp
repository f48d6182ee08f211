#pragma once

// The second camera of a stereo pair.

#include <cstddef>

namespace lktrack::slam {

struct StereoOptions {
  /// A match counts within this distance of its epipolar line, in pixel units.
  double max_off_line = 2;
  /// A frame shows the scale if so many matches have this disparity, in pixel units. A calibration's own
  /// error, of some tenths of a pixel, would swamp a smaller one.
  std::size_t min_matches_for_scale = 20;
  double min_disparity = 2;
  /// The right camera poses at most so many frames in a row alone. Tracks survive no longer gap.
  int longest_left_gap = 4;
  /// The cameras disagree if the right one's median error is so many times the left one's, and over this many
  /// pixel units.
  double max_error_ratio = 3;
  double tolerated_error = 0.5;
  /// The scale is doubtful if a common offset of the disparities would change it by this share. That is a
  /// first-order figure, and the true error is larger.
  double tolerated_scale_share = 0.01;
  /// A path counts as at least this many typical depths long, since its unit does not shrink with it.
  double shortest_path = 0.3;
};

}  // namespace lktrack::slam
