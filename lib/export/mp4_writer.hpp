#pragma once

#include <opencv2/core/mat.hpp>

#include "export/libav.hpp"
#include "io/output_file.hpp"
#include "video/source.hpp"

struct AVFormatContext;
struct SwsContext;

namespace lktrack::exports {

/// Encodes pictures as H.264, or as MPEG-4 where FFmpeg has no x264. Failures are OutputErrors.
class Mp4Writer {
 public:
  /// `most_bits_a_second` caps the rate, over any two seconds. With 0 the quality alone decides.
  Mp4Writer(const io::OutputFile& file, const video::ClipInfo& clip, int most_bits_a_second = 0);

  /// `bgr` has the clip's size. Players need an even one, so an odd side gets one more row or column.
  void add(const cv::Mat& bgr, double time);
  void finish();

 private:
  void encode(const AVFrame* frame);

  std::filesystem::path path_;
  std::shared_ptr<AVFormatContext> container_;
  video::AvPointer<AVCodecContext> encoder_;
  std::shared_ptr<SwsContext> converter_;
  std::optional<double> first_time_;
  std::int64_t last_tick_ = -1;
};

}  // namespace lktrack::exports
