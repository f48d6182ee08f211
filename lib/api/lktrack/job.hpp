#pragma once

// lktrack's jobs as a library. They write only the files that their options name, and print nothing.

#include "lktrack/result.hpp"

#pragma GCC visibility push(default)
namespace lktrack {

std::string_view version();

/// Tracks and solves a clip, as `lktrack INPUT` does. A failure is in the result, and is not thrown.
Result track(const std::filesystem::path& input, const Options& options = {}, const Control& control = {});

/// Solves from a track file, as `lktrack solve TRACKS` does. A failure is in the result, and is not thrown.
Result solve(const std::filesystem::path& tracks, const Options& options = {}, const Control& control = {});

/// A job on frames that are in memory. Use it from one thread at a time. Destroying it before finish()
/// stops the job, and leaves no file.
class FrameStream {
 public:
  /// Throws Error if the job cannot start.
  FrameStream(int width, int height, const Options& options = {}, const Control& control = {});
  FrameStream(FrameStream&&) noexcept;
  FrameStream& operator=(FrameStream&&) noexcept;
  ~FrameStream();

  /// Copies an 8-bit gray frame whose rows start `stride` bytes apart. Returns the frames whose tracks have
  /// become final, which lag a few frames behind. Throws Error. A cancelled job ignores the frame.
  std::vector<TrackedFrame> push(const std::uint8_t* gray, std::size_t stride, double time);
  /// The same for a stereo pair, in a job with the option `stereo`. `right` is null where that picture is
  /// missing.
  std::vector<TrackedFrame> push_pair(const std::uint8_t* left, const std::uint8_t* right, std::size_t stride,
                                      double time);

  /// Ends the clip, solves it and writes the files. A failure is in the result, and is not thrown.
  /// `last_frames`, if given, gets the frames that push() has not returned.
  Result finish(std::vector<TrackedFrame>* last_frames = nullptr);

 private:
  class __attribute__((visibility("hidden"))) Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lktrack
#pragma GCC visibility pop
