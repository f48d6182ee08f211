#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "tracking/device.hpp"
#include "tracking/picture_view.hpp"

namespace lktrack::tracking {

/// The defaults are those of OpenCV's calcOpticalFlowPyrLK.
struct PairFlowOptions {
  static constexpr int min_window = 3;
  static constexpr int max_window = 127;
  static constexpr int max_channels = 4;

  int window_width = 21;
  int window_height = 21;
  int max_level = 3;        ///< 0 is the full picture. A level must be larger than the window to be used.
  int max_iterations = 30;  ///< On each level.
  double epsilon = 0.01;    ///< The step, in a level's pixels, under which it has converged.
  double min_eigenvalue = 0.1024;  ///< Of the window's mean gradient matrix, in (gray levels a pixel)².
};

struct FlowQuery {
  float x, y;              ///< In the first picture.
  float guess_x, guess_y;  ///< Where the search starts in the second.
};

struct FlowResult {
  float x, y;
  float difference;  ///< The mean absolute difference of the two windows in gray levels, if it was found.
  float eigenvalue;  ///< What `min_eigenvalue` is compared with. 0 for a point outside the picture.

  bool found() const { return difference >= 0; }
};

/// Follows points from one picture to another with pyramidal Lucas-Kanade, on all their channels. It keeps
/// the last two pictures and their pyramids, and knows them again by their pixels. Calls from several threads
/// take turns.
class PairFlow {
 public:
  explicit PairFlow(std::shared_ptr<TrackerDevice> device);
  ~PairFlow();

  /// One result for each query. A point is not found if it starts or ends outside the picture, or has too
  /// little texture. Throws UsageError for the options, InputError for the pictures, and DeviceError.
  std::vector<FlowResult> follow(const PictureView& previous, const PictureView& following,
                                 std::span<const FlowQuery> queries, const PairFlowOptions& options);

 private:
  class OnDevice;

  std::shared_ptr<TrackerDevice> device_;
  std::mutex mutex_;
  std::unique_ptr<OnDevice> on_device_;
};

}  // namespace lktrack::tracking
