#pragma once

#include "export/mp4_writer.hpp"

namespace lktrack::exports {

/// A copy of the footage that is small enough to go into a page. Its rate is constant whatever the clip's
/// times are, so that picture i starts at exactly i / rate() seconds.
class ReducedVideo {
 public:
  /// It waits in a hidden file beside `page`. `pictures` are to come, at about `fps` a second.
  ReducedVideo(const io::OutputFile& page, const video::ClipInfo& clip, std::size_t pictures, double fps,
               std::size_t most_bytes);

  void add(const cv::Mat& bgr);
  /// The bytes of an MP4 file.
  std::string finish();

  int rate() const { return static_cast<int>(format_.fps); }
  cv::Size size() const { return {format_.width, format_.height}; }

 private:
  video::ClipInfo format_;
  io::OutputFile file_;
  Mp4Writer writer_;
  cv::Mat reduced_;
  int added_ = 0;
};

}  // namespace lktrack::exports
