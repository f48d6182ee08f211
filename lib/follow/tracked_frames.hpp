#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "follow/background.hpp"
#include "follow/options.hpp"
#include "follow/pyramid.hpp"
#include "follow/relay.hpp"
#include "tracking/tracker.hpp"

namespace lktrack::follow {

struct TrackedFrame {
  std::int64_t index = 0;
  double time = 0;
  Pyramid image;
  Flow flow;  ///< From the frame that was pushed before it.
};

/// Runs the OpenCL tracker over frames in either order, and keeps each until its tracks have come out.
/// The tracker and the consumer each work beside the caller, and the consumer gets the frames in order.
class TrackedFrames {
 public:
  using Consumer = std::function<void(const TrackedFrame&)>;

  TrackedFrames(std::shared_ptr<tracking::TrackerDevice> device, const Options& options, Consumer consume);

  void push(TrackedFrame frame);
  /// Returns once the consumer has had every frame.
  void finish();

 private:
  void add(TrackedFrame frame);
  void flush();
  void track(const Pyramid& image);
  void deliver(std::vector<FrameTracks> completed);

  std::shared_ptr<tracking::TrackerDevice> device_;
  Options options_;
  Consumer consume_;
  std::unique_ptr<tracking::Tracker> tracker_;
  std::deque<TrackedFrame> waiting_;
  std::int64_t pushed_ = 0;
  Pyramid last_image_;
  bool repeats_last_ = false;  ///< The tracker's next result is for a frame that has been passed on.
  std::int64_t first_id_ = 0;  ///< Keeps the ids of a new tracker apart from those of the last.
  std::vector<Observation> last_observations_;
  Background background_;
  Relay consuming_, tracking_;  ///< Last, so that their tasks end before what they use.
};

}  // namespace lktrack::follow
