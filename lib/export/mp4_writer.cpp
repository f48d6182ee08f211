#include "export/mp4_writer.hpp"

extern "C" {
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

#include <opencv2/core.hpp>

namespace lktrack::exports {
namespace {

video::AvPointer<AVCodecContext> open_video_encoder(const video::ClipInfo& clip, int most_bits_a_second,
                                                    const std::filesystem::path& path) {
  const AVCodec* x264 = avcodec_find_encoder_by_name("libx264");
  auto encoder =
      encoding::make_encoder(x264 != nullptr ? x264 : avcodec_find_encoder(AV_CODEC_ID_MPEG4),
                             AV_PIX_FMT_YUV420P, (clip.width + 1) & ~1, (clip.height + 1) & ~1, path);
  encoder->framerate = av_d2q(clip.fps > 0 ? clip.fps : 30, 60000);
  encoder->sample_aspect_ratio = av_d2q(clip.pixel_aspect, 255);
  encoder->colorspace = AVCOL_SPC_SMPTE170M;  // What swscale converts to.
  // Fixed, since the bytes depend on it. Under a cap, x264's threads would make them depend on timing too.
  encoder->thread_count = most_bits_a_second > 0 ? 1 : 4;
  encoder->max_b_frames = 0;
  encoder->rc_max_rate = most_bits_a_second;
  encoder->rc_buffer_size = 2 * most_bits_a_second;
  encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  if (x264 != nullptr) {
    av_opt_set(encoder->priv_data, "preset", "veryfast", 0);
    av_opt_set(encoder->priv_data, "crf", "21", 0);
  } else {
    encoder->qmin = encoder->qmax = 3;
  }
  encoding::check(avcodec_open2(encoder.get(), nullptr, nullptr), path);
  return encoder;
}

}  // namespace

Mp4Writer::Mp4Writer(const io::OutputFile& file, const video::ClipInfo& clip, int most_bits_a_second)
    : path_(file.path()), encoder_(open_video_encoder(clip, most_bits_a_second, path_)) {
  // The prefix keeps a colon in the name from naming a protocol.
  const std::string url = "file:" + file.working_path().string();
  AVFormatContext* container = nullptr;
  encoding::check(avformat_alloc_output_context2(&container, nullptr, "mp4", url.c_str()), path_);
  container_.reset(container, [](AVFormatContext* context) {
    avio_closep(&context->pb);
    avformat_free_context(context);
  });
  container->flags |= AVFMT_FLAG_BITEXACT;
  av_opt_set(container->priv_data, "movflags", "faststart", 0);
  AVStream* stream = avformat_new_stream(container, nullptr);
  converter_.reset(
      sws_getContext(encoder_->width, encoder_->height, AV_PIX_FMT_BGR24, encoder_->width, encoder_->height,
                     encoder_->pix_fmt, SWS_BILINEAR | SWS_ACCURATE_RND, nullptr, nullptr, nullptr),
      sws_freeContext);
  if (stream == nullptr || !converter_) throw std::bad_alloc();
  stream->time_base = encoder_->time_base;
  stream->sample_aspect_ratio = encoder_->sample_aspect_ratio;
  encoding::check(avcodec_parameters_from_context(stream->codecpar, encoder_.get()), path_);
  encoding::check(avio_open(&container->pb, url.c_str(), AVIO_FLAG_WRITE), path_);
  encoding::check(avformat_write_header(container, nullptr), path_);
}

void Mp4Writer::add(const cv::Mat& bgr, double time) {
  cv::Mat even;  // With a spare row, since swscale reads a little past the end.
  cv::copyMakeBorder(bgr, even, 0, encoder_->height - bgr.rows + 1, 0, encoder_->width - bgr.cols,
                     cv::BORDER_REPLICATE);
  const auto frame = encoding::make_frame(*encoder_);
  const std::array<const std::uint8_t*, 4> planes = {even.data};
  const std::array<int, 4> strides = {static_cast<int>(even.step)};
  sws_scale(converter_.get(), planes.data(), strides.data(), 0, encoder_->height, frame->data,
            frame->linesize);
  if (!first_time_) first_time_ = time;
  // Clips may repeat a time, but MP4 may not.
  last_tick_ =
      std::max<std::int64_t>(last_tick_ + 1, std::llround((time - *first_time_) * encoder_->time_base.den));
  frame->pts = last_tick_;
  encode(frame.get());
}

void Mp4Writer::encode(const AVFrame* frame) {
  encoding::check(avcodec_send_frame(encoder_.get(), frame), path_);
  const auto packet = video::own(av_packet_alloc());
  while (true) {
    const int code = avcodec_receive_packet(encoder_.get(), packet.get());
    if (code == AVERROR(EAGAIN) || code == AVERROR_EOF) return;
    encoding::check(code, path_);
    packet->duration = av_rescale_q(1, av_inv_q(encoder_->framerate), encoder_->time_base);
    av_packet_rescale_ts(packet.get(), encoder_->time_base, container_->streams[0]->time_base);
    encoding::check(av_interleaved_write_frame(container_.get(), packet.get()), path_);
  }
}

void Mp4Writer::finish() {
  encode(nullptr);
  encoding::check(av_write_trailer(container_.get()), path_);
  encoding::check(avio_closep(&container_->pb), path_);
}

}  // namespace lktrack::exports
