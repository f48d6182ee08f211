#pragma once

#include <memory>
#include <unordered_map>

#include "core/frame.hpp"
#include "core/tracks.hpp"
#include "tracking/device.hpp"
#include "tracking/options.hpp"

namespace lktrack::tracking {

/// Gives finished tracks the descriptors that the tracker gave them, from the pictures. It runs the tracker's
/// own kernel, so on the same device and with the same options the bits are the same.
class Describer {
 public:
  /// No frame may have more than `most_points` observations.
  Describer(const TrackerOptions& options, int width, int height, int most_points);
  ~Describer();

  /// Call it before describe(). After a DeviceError from either, another device can carry on.
  void open(const std::shared_ptr<TrackerDevice>& device);

  /// Fills in the frame's descriptors. Frames come in order.
  void describe(const GrayImage& image, FrameTracks& frame);

  /// Whether most tracks keep their looks from one frame to the next few, as they do on their own clip.
  bool tracks_fit_pictures() const { return 2 * unlike_ <= compared_; }

 private:
  struct Look {
    int observations = 0;
    Descriptor bits{};
  };
  struct OnDevice;

  TrackerOptions options_;
  int width_, height_, most_points_;
  std::unique_ptr<OnDevice> on_device_;
  std::unordered_map<std::int64_t, Look> looks_;
  std::int64_t compared_ = 0, unlike_ = 0;
};

}  // namespace lktrack::tracking
