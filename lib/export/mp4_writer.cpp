#include "export/mp4_writer.hpp"

extern "C" {
#include <libswscale/swscale.h>
}

#include <opencv2/core.hpp>

namespace lktrack::exports {

Mp4Writer::Mp4Writer(const io::OutputFile& file, const video::ClipInfo& clip, int most_bits_a_second,
                     video::VideoCodec codec)
    : format_{.width = (clip.width + 1) & ~1,
              .height = (clip.height + 1) & ~1,
              .pixel_aspect = clip.pixel_aspect,
              .fps = clip.fps > 0 ? clip.fps : 30,
              .matrix = AVCOL_SPC_SMPTE170M},  // What swscale converts to.
      file_(file.path(), file.working_path(), format_,
            {.codec = codec, .most_bits_a_second = most_bits_a_second}),
      converter_(
          sws_getContext(format_.width, format_.height, AV_PIX_FMT_BGR24, format_.width, format_.height,
                         format_.pixels(), SWS_BILINEAR | SWS_ACCURATE_RND, nullptr, nullptr, nullptr),
          sws_freeContext) {
  if (!converter_) throw std::bad_alloc();
}

void Mp4Writer::add(const cv::Mat& bgr, double time) {
  cv::Mat even;  // With a spare row, since swscale reads a little past the end.
  cv::copyMakeBorder(bgr, even, 0, format_.height - bgr.rows + 1, 0, format_.width - bgr.cols,
                     cv::BORDER_REPLICATE);
  const auto frame = format_.make_frame();
  const std::array<const std::uint8_t*, 4> planes = {even.data};
  const std::array<int, 4> strides = {static_cast<int>(even.step)};
  sws_scale(converter_.get(), planes.data(), strides.data(), 0, format_.height, frame->data, frame->linesize);
  file_.add(*frame, time);
}

}  // namespace lktrack::exports
