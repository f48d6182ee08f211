#include "video/encode/mp4_file.hpp"

extern "C" {
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
}

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

namespace lktrack::video {
namespace {

void add_side_data(AVStream& stream, AVPacketSideDataType type, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* entry = av_packet_side_data_new(
      &stream.codecpar->coded_side_data, &stream.codecpar->nb_coded_side_data, type, bytes.size(), 0);
  std::uint8_t* data = entry != nullptr ? entry->data : nullptr;
#else
  std::uint8_t* data = av_stream_new_side_data(&stream, type, bytes.size());
#endif
  if (data == nullptr) throw std::bad_alloc();
  std::memcpy(data, bytes.data(), bytes.size());
}

/// The inverse of orientation_from_matrix.
std::array<std::int32_t, 9> matrix_of(const Orientation& orientation) {
  constexpr std::array<std::int32_t, 4> cosines = {1 << 16, 0, -(1 << 16), 0};
  const int quarters = orientation.rotation / 90, mirror = orientation.mirrored ? -1 : 1;
  const std::int32_t cosine = cosines.at(quarters), sine = cosines.at((quarters + 3) % 4);
  return {mirror * cosine, mirror * sine, 0, -sine, cosine, 0, 0, 0, 1 << 30};
}

}  // namespace

Mp4File::Mp4File(std::filesystem::path path, const std::filesystem::path& working_path,
                 const PlanarFormat& format, const Encoding& encoding)
    : path_(std::move(path)), encoder_(open_video_encoder(format, encoding, path_)) {
  // The prefix keeps a colon in the name from naming a protocol.
  const std::string url = "file:" + working_path.string();
  AVFormatContext* container = nullptr;
  check_written(avformat_alloc_output_context2(&container, nullptr, "mp4", url.c_str()), path_);
  container_.reset(container, [](AVFormatContext* context) {
    avio_closep(&context->pb);
    avformat_free_context(context);
  });
  container->flags |= AVFMT_FLAG_BITEXACT;
  container->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // FLAC needs it before FFmpeg 6.
  av_opt_set(container->priv_data, "movflags", "faststart", 0);
  AVStream& stream = add_stream();
  stream.time_base = encoder_->time_base;
  stream.sample_aspect_ratio = encoder_->sample_aspect_ratio;
  check_written(avcodec_parameters_from_context(stream.codecpar, encoder_.get()), path_);
  if (format.orientation != Orientation{}) {
    const std::array matrix = matrix_of(format.orientation);
    add_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, std::as_bytes(std::span(matrix)));
  }
  add_side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
                std::as_bytes(std::span(format.mastering_display)));
  add_side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, std::as_bytes(std::span(format.light_level)));
  check_written(avio_open(&container->pb, url.c_str(), AVIO_FLAG_WRITE), path_);
}

AVStream& Mp4File::add_stream() {
  AVStream* stream = avformat_new_stream(container_.get(), nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  return *stream;
}

void Mp4File::begin() {
  if (!std::exchange(has_begun_, true))
    check_written(avformat_write_header(container_.get(), nullptr), path_);
}

void Mp4File::write(AVPacket& packet, const AVStream& stream, AVRational time_base) {
  begin();  // It may change the stream's time base.
  packet.stream_index = stream.index;
  av_packet_rescale_ts(&packet, time_base, stream.time_base);
  check_written(av_interleaved_write_frame(container_.get(), &packet), path_);
}

void Mp4File::add(AVFrame& frame, double time) {
  if (!first_time_) first_time_ = time;
  // Clips may repeat a time, but MP4 may not.
  last_tick_ =
      std::max<std::int64_t>(last_tick_ + 1, std::llround((time - *first_time_) * encoder_->time_base.den));
  frame.pts = last_tick_;
  frame.color_range = encoder_->color_range;  // libvpx goes by the frame's.
  encode(&frame);
}

void Mp4File::encode(const AVFrame* frame) {
  check_written(avcodec_send_frame(encoder_.get(), frame), path_);
  const auto packet = own(av_packet_alloc());
  while (true) {
    const int code = avcodec_receive_packet(encoder_.get(), packet.get());
    if (code == AVERROR(EAGAIN) || code == AVERROR_EOF) return;
    check_written(code, path_);
    packet->duration = av_rescale_q(1, av_inv_q(encoder_->framerate), encoder_->time_base);
    write(*packet, *container_->streams[0], encoder_->time_base);
  }
}

void Mp4File::finish() {
  begin();
  encode(nullptr);
  check_written(av_write_trailer(container_.get()), path_);
  check_written(avio_closep(&container_->pb), path_);
}

}  // namespace lktrack::video
