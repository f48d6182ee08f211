#pragma once

#include "video/encode/video_encoder.hpp"

struct AVFormatContext;
struct AVStream;

namespace lktrack::video {

/// Encodes one video into an MP4 with its index at the front. Failures are OutputErrors.
class Mp4File {
 public:
  /// The bytes go to `working_path`, and messages name `path`. The format's sides must be even.
  Mp4File(std::filesystem::path path, const std::filesystem::path& working_path, const PlanarFormat& format,
          const Encoding& encoding);

  const std::filesystem::path& path() const { return path_; }
  /// `h264`, `vp9` or `mpeg4`.
  std::string codec_name() const { return avcodec_get_name(encoder_->codec_id); }

  /// Another stream, such as sound. Call it before anything is written.
  AVStream& add_stream();
  /// A packet of such a stream, with times in `time_base`.
  void write(AVPacket& packet, const AVStream& stream, AVRational time_base);

  /// The first frame is shown at 0, whatever its `time`.
  void add(AVFrame& frame, double time);
  void finish();

 private:
  void begin();
  void encode(const AVFrame* frame);

  std::filesystem::path path_;
  AvPointer<AVCodecContext> encoder_;
  std::shared_ptr<AVFormatContext> container_;
  bool has_begun_ = false;
  std::optional<double> first_time_;
  std::int64_t last_tick_ = -1;
};

}  // namespace lktrack::video
