#pragma once

#include <cmath>

#include "pipeline/memory_claim.hpp"
#include "pipeline/tracking_chain.hpp"

#include "video/masks.hpp"

namespace lktrack::video {
class ContrastStretch;
struct Luma;
}  // namespace lktrack::video

namespace lktrack::pipeline {

/// A picture of the caller's, whose rows start `stride` bytes apart.
struct PushedPicture {
  const std::uint8_t* gray = nullptr;
  std::size_t stride = 0;
  const video::Luma* deep = nullptr;  ///< The same in 16 bits, or null.
};

/// A job on frames that the caller pushes. They are tracked on the caller's thread, so timing never changes
/// what push() returns.
class StreamJob {
 public:
  /// Throws if the job cannot start. `options` and `hooks` must outlive it.
  StreamJob(const JobOptions& options, const JobHooks& hooks, int width, int height);
  ~StreamJob();

  /// Copies a frame, and returns those whose tracks have become final. A frame that is refused leaves the
  /// job as it was; any other exception ends it, and finish() then reports that. A stereo job takes a
  /// `right` picture too, and does without it where it has no pixels.
  std::vector<SharedTracks> push(const PushedPicture& picture, double time, const PushedPicture& right = {});

  /// Call it once. `last` gets the frames that push() has not returned. Failures are reported, not thrown.
  JobReport finish(std::vector<SharedTracks>& last);

 private:
  GrayImage copy_of(const PushedPicture& picture) const;
  Frame make_frame(const PushedPicture& picture, double time, const PushedPicture& right);
  /// Tracks the next frame that waits for its contrast, and adds what becomes final to `done`. False if none
  /// waits.
  bool track_next(std::vector<SharedTracks>& done);
  /// If a device fails during `step`, saves the tracks so far before the error goes on.
  void saving_tracks(const std::function<void()>& step);
  /// Ends the job on the exception that is being handled.
  void fail();

  JobReport report_;
  JobRun run_;
  MemoryClaim memory_;
  std::unique_ptr<TrackingChain> chain_;  ///< Null once the job has ended, so that its threads have too.
  std::optional<video::Masks> masks_;
  std::unique_ptr<video::ContrastStretch> stretch_;
  std::unique_ptr<video::ContrastStretch>
      right_stretch_;  ///< It holds no frame back, so the sides stay in step.
  ImageAllocator allocator_;
  std::int64_t pushed_ = 0;
  double last_time_ = -HUGE_VAL;
};

}  // namespace lktrack::pipeline
