#pragma once

#include <deque>
#include <future>

#include "core/errors.hpp"
#include "pipeline/job.hpp"
#include "tracking/tracker.hpp"

namespace lktrack::pipeline {

/// A tracker on the best device that works. Some drivers fail only once the kernels run, so the frames are
/// kept until the device has completed its first run, and the next device can start again from them.
class FallbackTracker {
 public:
  /// Opens nothing yet. The arguments must outlive it.
  FallbackTracker(const std::string& choice, const tracking::TrackerOptions& options, const JobHooks& hooks);

  /// For the solver and the decoder. It may outlive the tracker.
  GpuChoice gpu() const;

  /// Call it before the first frame. It may run beside open().
  void set_cameras(const CameraSetup& setup) { cameras_ = setup; }

  // As in Tracker. These throw DeviceError if no device is left, or one fails after its first run.
  ImageAllocator open();
  std::vector<FrameTracks> push(Frame frame);
  std::vector<FrameTracks> finish();
  const FrameTracks& latest() const { return tracker_->latest(); }

  /// Releases those who wait in gpu(), if open() will not be called.
  void never_open() { announce({}); }

  /// Such as "gpu (NVIDIA H100)".
  const std::string& device_name() const { return device_name_; }
  /// One for each device that was passed over.
  std::vector<std::string> warnings() const;

 private:
  using Step = std::function<void(std::vector<FrameTracks>& done)>;

  std::vector<FrameTracks> attempt(const Step& step);
  void start(std::vector<FrameTracks>& done);
  void feed(const Frame& frame, std::vector<FrameTracks>& done);
  void pass_over(const DeviceError& error);
  void announce(const std::optional<GpuUuid>& uuid);

  const std::string& choice_;
  const tracking::TrackerOptions& options_;
  const JobHooks& hooks_;
  std::shared_ptr<DevicePool> devices_;
  std::promise<std::optional<GpuUuid>> opening_;
  std::shared_future<std::optional<GpuUuid>> opened_ = opening_.get_future();
  bool announced_ = false;
  std::deque<tracking::OpenClDeviceInfo> candidates_;  ///< From the one in use on.
  std::unique_ptr<tracking::Tracker> tracker_;
  CameraSetup cameras_;
  std::vector<Frame> kept_;
  std::string device_name_;
  std::vector<std::string> failures_;
};

}  // namespace lktrack::pipeline
