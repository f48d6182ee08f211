#pragma once

#include "pipeline/job.hpp"

namespace lktrack::pipeline {

/// The second clip of a stereo pair, read in step with the first. Frames pair up by their numbers.
class RightClip {
 public:
  /// Throws InputError if it cannot be read, or its size is not that of `left`.
  RightClip(const JobOptions& job, video::Options options, const video::ClipInfo& left);

  video::Source& source() { return source_; }

  /// Gives the frame its right picture, unless that is missing. Throws InputError once the times drift apart.
  void complete(Frame& left);
  /// After the left clip's last frame, reports this one's warnings and damage, and unequal lengths.
  void finish(JobReport& report, bool left_is_whole);

 private:
  void read_next();

  std::string left_name_, name_;
  double left_fps_;
  video::Source source_;
  std::optional<Frame> next_;
  bool has_ended_ = false;
  std::int64_t left_frames_ = 0, frames_ = 0, last_left_ = 0, last_ = 0;
  int pairs_apart_ = 0;  ///< In a row, whose times differ.
};

}  // namespace lktrack::pipeline
