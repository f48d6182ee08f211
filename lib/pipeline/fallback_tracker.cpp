#include "pipeline/fallback_tracker.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace lktrack::pipeline {
namespace {

void append_tracks(std::vector<FrameTracks>& done, std::vector<FrameTracks> more) {
  std::ranges::move(more, std::back_inserter(done));
}

}  // namespace

FallbackTracker::FallbackTracker(const std::string& choice, const tracking::TrackerOptions& options,
                                 const JobHooks& hooks)
    : choice_(choice),
      options_(options),
      hooks_(hooks),
      devices_(hooks.devices ? hooks.devices : std::make_shared<DevicePool>()) {}

GpuChoice FallbackTracker::gpu() const {
  const auto planned = [devices = std::weak_ptr(devices_), choice = choice_, turn = hooks_.turn,
                        opened = opened_]() -> std::optional<GpuUuid> {
    const std::shared_ptr<DevicePool> pool = devices.lock();
    try {
      return pool ? pool->rank(choice, turn).front().uuid : opened.get();
    } catch (const DeviceError&) {
      return {};  // The tracker reports it.
    }
  };
  return {planned, [opened = opened_] { return opened.get(); }, hooks_.turn};
}

ImageAllocator FallbackTracker::open() try {
  std::ranges::move(devices_->rank(choice_, hooks_.turn), std::back_inserter(candidates_));
  attempt([](auto&) {});
  announce(candidates_.front().uuid);
  return tracker_->allocator();
} catch (...) {
  never_open();
  throw;
}

std::vector<FrameTracks> FallbackTracker::push(Frame frame) {
  if (tracker_->has_run()) return tracker_->push(std::move(frame));
  std::vector<FrameTracks> all = attempt([&](auto& done) { feed(frame, done); });
  kept_.push_back(std::move(frame));
  if (tracker_->has_run()) kept_.clear();
  return all;
}

std::vector<FrameTracks> FallbackTracker::finish() {
  const auto step = [&](auto& done) { append_tracks(done, tracker_->finish()); };
  std::vector<FrameTracks> all = attempt(step);
  kept_.clear();
  tracker_.reset();
  devices_.reset();
  return all;
}

std::vector<std::string> FallbackTracker::warnings() const {
  std::vector<std::string> lines = failures_;
  for (std::string& line : lines) line = fmt::format("tracking on {}, because {}", device_name_, line);
  return lines;
}

/// Nothing comes out unless the step succeeds, so it can be repeated on another device.
std::vector<FrameTracks> FallbackTracker::attempt(const Step& step) {
  const bool can_start_again = !tracker_ || !tracker_->has_run();
  while (true) {
    try {
      std::vector<FrameTracks> done;
      if (!tracker_) start(done);
      step(done);
      return done;
    } catch (const DeviceError& error) {
      if (!can_start_again) throw;
      pass_over(error);
    }
  }
}

void FallbackTracker::start(std::vector<FrameTracks>& done) {
  const tracking::OpenClDeviceInfo& device = candidates_.front();
  device_name_ = fmt::format("{} ({})", tracking::type_name(device.type), device.name);
  tracker_ = std::make_unique<tracking::Tracker>(devices_->open(device.index), options_);
  for (const Frame& frame : kept_) feed(frame, done);
}

/// A frame that may be the tracker's first.
void FallbackTracker::feed(const Frame& frame, std::vector<FrameTracks>& done) {
  tracker_->set_cameras(cameras_);
  append_tracks(done, tracker_->push(frame));
}

/// Call it while `error` is being handled.
void FallbackTracker::pass_over(const DeviceError& error) {
  if (hooks_.waits_for_memory && dynamic_cast<const DeviceMemoryError*>(&error) != nullptr) throw;
  failures_.emplace_back(error.what());
  if (candidates_.size() == 1) throw DeviceError(fmt::format("{}", fmt::join(failures_, ". Then ")));
  candidates_.pop_front();
  tracker_.reset();
}

void FallbackTracker::announce(const std::optional<GpuUuid>& uuid) {
  if (!std::exchange(announced_, true)) opening_.set_value(uuid);
}

}  // namespace lktrack::pipeline
