#include "pipeline/live_poses.hpp"

#include "io/trajectory_writer.hpp"

namespace lktrack::pipeline {

LivePoses::LivePoses(const CameraSetup& setup, const JobHooks& hooks, bool prints)
    : hooks_(hooks),
      tracker_(setup, options_),
      mapper_(setup, options_),
      mapping_(options_.most_frames_of_age + 1, [](auto& inbox) {
        while (std::optional<Mapping> mapping = inbox.pop()) (*mapping)();
      }) {
  if (prints) lines_.emplace("-");
}

void LivePoses::add(const FrameTracks& latest) {
  while (!coming_.empty() && (latest.time - coming_.front().first >= options_.map_age ||
                              coming_.size() >= options_.most_frames_of_age)) {
    snapshot_ = coming_.front().second.get();
    coming_.pop_front();
  }
  announce(tracker_.track(latest, snapshot_.get()));
  Mapping mapping([this, latest] { return mapper_.add(latest); });
  coming_.emplace_back(latest.time, mapping.get_future());
  mapping_.push(std::move(mapping));
}

void LivePoses::drop(const Frame& frame) {
  ProvisionalPose pose{LiveStatus::dropped, {}};
  pose.row.frame = frame.index;
  pose.row.time = frame.time;
  announce(pose);
}

void LivePoses::announce(const ProvisionalPose& pose) {
  if (lines_) lines_->write(io::format_live_line(pose));
  if (hooks_.posed) hooks_.posed(pose);
}

}  // namespace lktrack::pipeline
