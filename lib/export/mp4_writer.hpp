#pragma once

#include <opencv2/core/mat.hpp>

#include "export/libav.hpp"
#include "io/output_file.hpp"
#include "video/encode/mp4_file.hpp"
#include "video/source.hpp"

namespace lktrack::exports {

/// Encodes pictures as H.264, or as VP9 where FFmpeg has no x264. Failures are OutputErrors.
class Mp4Writer {
 public:
  /// `most_bits_a_second` caps the rate, over any two seconds, and puts a key frame every two seconds. With 0
  /// the quality alone decides.
  Mp4Writer(const io::OutputFile& file, const video::ClipInfo& clip, int most_bits_a_second = 0,
            video::VideoCodec codec = video::VideoCodec::automatic);

  /// `bgr` has the clip's size. Players need an even one, so an odd side gets one more row or column.
  void add(const cv::Mat& bgr, double time);
  void finish() { file_.finish(); }

 private:
  video::PlanarFormat format_;
  video::Mp4File file_;
  std::shared_ptr<SwsContext> converter_;
};

}  // namespace lktrack::exports
