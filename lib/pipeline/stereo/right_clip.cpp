#include "pipeline/stereo/right_clip.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "video/demux/input_file.hpp"

namespace lktrack::pipeline {
namespace {

/// The mask is drawn on the left picture.
video::Options without_mask(video::Options options) {
  options.mask.clear();
  return options;
}

}  // namespace

RightClip::RightClip(const JobOptions& job, video::Options options, const video::ClipInfo& left)
    : left_name_(video::display_name(job.input)),
      name_(video::display_name(job.rig.right)),
      left_fps_(left.fps),
      source_(job.rig.right, without_mask(std::move(options))) {
  const video::ClipInfo& right = source_.info();
  if (right.width == left.width && right.height == left.height) return;
  throw InputError(fmt::format("{} is {}x{}, but {} is {}x{}; the clips of a stereo pair must have one size",
                               name_, right.width, right.height, left_name_, left.width, left.height));
}

void RightClip::read_next() {
  next_ = source_.read();
  has_ended_ = !next_;
  if (has_ended_) return;
  ++frames_;
  last_ = next_->index;
}

void RightClip::complete(Frame& left) {
  constexpr int most_pairs_apart = 3;  // A lone stamp may jitter.
  ++left_frames_;
  last_left_ = left.index;
  while (!has_ended_ && (!next_ || next_->index < left.index)) read_next();
  if (!next_ || next_->index != left.index) return;
  pairs_apart_ = std::abs(next_->time - left.time) * left_fps_ > 0.5 ? pairs_apart_ + 1 : 0;
  if (pairs_apart_ > most_pairs_apart) {
    throw InputError(
        fmt::format("{} and {} are not synchronised: frame {} is at {:.3f} s in one and {:.3f} s in the "
                    "other, at {:.4g} and "
                    "{:.4g} frames a second; if only the times are wrong, give --fps",
                    left_name_, name_, left.index, left.time, next_->time, left_fps_, source_.info().fps));
  }
  left.right = std::move(next_->image);
}

void RightClip::finish(JobReport& report, bool left_is_whole) {
  // Those of a pipe may never end, and one frame more shows the fault.
  while (left_is_whole && !has_ended_ && !(source_.info().is_pipe && last_ > last_left_)) read_next();
  report.warnings.insert(report.warnings.end(), source_.warnings().begin(), source_.warnings().end());
  if (!has_ended_ && !left_is_whole) return;
  if (has_ended_ && !source_.damage().empty()) {
    report.failures.push_back({Outcome::input, source_.damage()});
  } else if (left_is_whole && last_ != last_left_) {
    report.failures.push_back(
        {Outcome::input, fmt::format("the clips have unequal lengths: {} has {} frames, and {} has {}{}; if "
                                     "they start together, add --end {}",
                                     left_name_, left_frames_, name_, has_ended_ ? "" : "at least ", frames_,
                                     std::min(last_, last_left_))});
  }
}

}  // namespace lktrack::pipeline
