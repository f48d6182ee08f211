#include "pipeline/stream_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <iterator>

#include "core/errors.hpp"
#include "video/convert/stretch.hpp"

namespace lktrack::pipeline {

StreamJob::StreamJob(const JobOptions& options, const JobHooks& hooks, int width, int height)
    : run_(options, hooks, report_),
      memory_(options, hooks),
      chain_(std::make_unique<TrackingChain>(run_)),
      stretch_(std::make_unique<video::ContrastStretch>(run_.is_live())),
      right_stretch_(std::make_unique<video::ContrastStretch>(true)) {
  if (width < 1 || height < 1) throw UsageError("the frames' width and height must be given");
  video::ClipInfo clip;
  clip.width = width;
  clip.height = height;
  clip.fps = options.video.fps.value_or(0);
  chain_->begin(clip);
  memory_.take({"the frames", width, height});
  if (!options.video.mask.empty()) masks_.emplace(options.video, clip, 0);
  allocator_ = chain_->open_tracker();
}

StreamJob::~StreamJob() = default;

std::vector<SharedTracks> StreamJob::push(const PushedPicture& picture, double time,
                                          const PushedPicture& right) {
  if (!chain_) throw UsageError("the job has failed, and takes no more frames");
  std::vector<SharedTracks> done;
  if (run_.hooks.interrupted()) return done;
  Frame frame = make_frame(picture, time, right);
  try {
    if (!frame.right.empty()) {
      right_stretch_->push({frame.index, frame.time, frame.right, {}}, right.deep);
      frame.right = right_stretch_->pop().value_or(Frame()).image;
    }
    stretch_->push(std::move(frame), picture.deep);
    saving_tracks([&] {
      while (!stretch_->wants_frame()) track_next(done);
    });
  } catch (...) {
    fail();
    throw;
  }
  chain_->show_progress();
  return done;
}

JobReport StreamJob::finish(std::vector<SharedTracks>& last) {
  if (!chain_) return std::move(report_);
  try {
    saving_tracks([&] {
      while (track_next(last)) continue;
      chain_->drop_needless_solve();
      std::ranges::move(chain_->close_tracker(), std::back_inserter(last));
      chain_->finish();
    });
    chain_->warn_of_untracked_points();
    chain_.reset();
    run_.conclude();
  } catch (...) {
    fail();
  }
  return std::move(report_);
}

GrayImage StreamJob::copy_of(const PushedPicture& picture) const {
  if (picture.gray == nullptr || picture.stride < static_cast<std::size_t>(report_.clip.width)) {
    throw UsageError("a frame needs pixels, in rows at least as long as the width");
  }
  GrayImage image = allocator_(report_.clip.width, report_.clip.height);
  for (int y = 0; y < image.height; ++y)
    std::memcpy(image.row(y), picture.gray + y * picture.stride, image.width);
  return image;
}

Frame StreamJob::make_frame(const PushedPicture& picture, double time, const PushedPicture& right) {
  const video::Options& video = run_.options.video;
  if (right.gray != nullptr && !report_.setup.right)
    throw UsageError("a right picture needs the option --stereo");
  if (video.fps) time = static_cast<double>(pushed_) / *video.fps;
  if (!std::isfinite(time) || time < last_time_) throw UsageError("times must be finite and never decrease");
  Frame frame{video.first_frame + pushed_, time, copy_of(picture), {}};
  if (right.gray != nullptr) frame.right = copy_of(right);
  if (masks_) frame.mask = masks_->at(pushed_);
  if (masks_ && frame.mask.empty()) {
    throw InputError(fmt::format("{} has no mask for frame {}", video.mask.string(), frame.index));
  }
  ++pushed_;
  last_time_ = time;
  return frame;
}

bool StreamJob::track_next(std::vector<SharedTracks>& done) {
  std::optional<Frame> frame = stretch_->pop();
  if (!frame) return false;
  std::ranges::move(chain_->track(std::move(*frame)), std::back_inserter(done));
  return true;
}

void StreamJob::saving_tracks(const std::function<void()>& step) {
  try {
    step();
  } catch (const DeviceError&) {
    chain_->save_tracks_so_far();
    throw;
  }
}

void StreamJob::fail() {
  chain_.reset();
  record_failure(report_, run_.hooks);
}

}  // namespace lktrack::pipeline
