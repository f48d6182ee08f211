#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/camera_setup.hpp"
#include "core/frame.hpp"
#include "core/tracks.hpp"
#include "tracking/device.hpp"
#include "tracking/options.hpp"

namespace lktrack::tracking {

/// Finds corners in a clip and follows them. Use one tracker from one thread at a time.
///
/// Results come out some frames late: the device works in runs of frames, and an observation is known to be
/// its track's last only once the track can no longer be found again. During what may be a dissolve or
/// a fade, they are held until that is decided. Every frame comes out once, in order.
/// All methods throw DeviceError if the device fails.
class Tracker {
 public:
  /// Validates the seeds, and compiles the kernels for the options. The first frame fixes the size.
  Tracker(const std::shared_ptr<TrackerDevice>& device, const TrackerOptions& options);
  ~Tracker();

  /// Decode into these images and uploads are fastest. Any other image works too.
  ImageAllocator allocator() const;

  /// Only a stereo pair or a 360° camera needs this, before the first frame.
  void set_cameras(const CameraSetup& setup);

  /// Queues a frame and returns those that have completed, usually none or a run of them. Indices must
  /// increase. The frame's pixels must not change while the tracker holds them.
  std::vector<FrameTracks> push(Frame frame);

  /// Returns all remaining frames; tracks still alive end with `clip_end`. Call it once.
  std::vector<FrameTracks> finish();

  /// With TrackerOptions::live, where the tracks are in the frame that was just pushed. They have ids of
  /// their own, and some will prove false.
  const FrameTracks& latest() const;

  /// Whether the device has completed a run. Until then, no frame has come out.
  bool has_run() const;

  /// The device time of each kernel in the completed frames, with TrackerOptions::profile.
  std::map<std::string, double> kernel_seconds() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lktrack::tracking
