#include "follow/tracked_frames.hpp"

#include <algorithm>
#include <utility>

namespace lktrack::follow {

TrackedFrames::TrackedFrames(std::shared_ptr<tracking::TrackerDevice> device, const Options& options,
                             Consumer consume)
    : device_(std::move(device)), options_(options), consume_(std::move(consume)) {}

void TrackedFrames::push(TrackedFrame frame) {
  tracking_.pass([this, frame = std::move(frame)]() mutable { add(std::move(frame)); });
}

void TrackedFrames::finish() {
  tracking_.wait();
  flush();
  consuming_.wait();
}

void TrackedFrames::add(TrackedFrame frame) {
  if (!tracker_) {
    tracker_ = std::make_unique<tracking::Tracker>(
        device_, tracking::TrackerOptions{.max_features = options_.support_tracks, .descriptors = false});
    // A tracker that takes over starts one frame back, so that no step is missed.
    repeats_last_ = pushed_ > 0;
    if (repeats_last_) track(last_image_);
  }
  last_image_ = frame.image;
  waiting_.push_back(std::move(frame));
  track(last_image_);
  if (std::ssize(waiting_) > options_.max_waiting_frames) flush();
}

void TrackedFrames::flush() {
  if (!tracker_) return;
  deliver(tracker_->finish());
  tracker_.reset();
  first_id_ += std::int64_t{1} << 40;
}

void TrackedFrames::track(const Pyramid& image) {
  // The tracker wants rising indices, whichever way the clip is read.
  Frame frame;
  frame.index = pushed_++;
  frame.image = image.gray(tracker_->allocator());
  deliver(tracker_->push(std::move(frame)));
}

void TrackedFrames::deliver(std::vector<FrameTracks> completed) {
  std::vector<TrackedFrame> run;
  for (FrameTracks& tracks : completed) {
    for (Observation& seen : tracks.observations) seen.track_id += first_id_;
    if (!std::exchange(repeats_last_, false)) {
      TrackedFrame& frame = waiting_.front();
      frame.flow.steps = steps_between(last_observations_, tracks.observations);
      frame.flow.background =
          background_.advance(frame.flow.steps, frame.image.width(), frame.image.height());
      run.push_back(std::move(frame));
      waiting_.pop_front();
    }
    last_observations_ = std::move(tracks.observations);
  }
  if (!run.empty())
    consuming_.pass([this, run = std::move(run)] { std::ranges::for_each(run, std::cref(consume_)); });
}

}  // namespace lktrack::follow
