// The packets of a video's data or subtitle track.

#include <fmt/format.h>

#include "core/errors.hpp"
#include "sensors/formats.hpp"
#include "video/av.hpp"
#include "video/demux/container.hpp"

namespace lktrack::sensors {
namespace {

bool is_of_kind(const AVCodecParameters& codec, TrackKind kind) {
  if (kind == TrackKind::gpmf) return codec.codec_tag == MKTAG('g', 'p', 'm', 'd');
  return codec.codec_id == AV_CODEC_ID_MOV_TEXT || codec.codec_id == AV_CODEC_ID_SUBRIP;
}

}  // namespace

std::vector<TimedBytes> read_video_track(const std::filesystem::path& video, TrackKind kind) {
  const video::Container container(video, [] { return false; });
  AVFormatContext& format = container.format();
  const AVStream* track = nullptr;
  for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
    if (track == nullptr && is_of_kind(*stream->codecpar, kind)) track = stream;
    stream->discard = stream == track ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  }
  std::vector<TimedBytes> pieces;
  if (track == nullptr) return pieces;

  const AVStream& pictures = container.video();
  const double tick = av_q2d(track->time_base),
               start = pictures.start_time == AV_NOPTS_VALUE
                           ? 0
                           : static_cast<double>(pictures.start_time) * av_q2d(pictures.time_base);
  const auto packet = video::own(av_packet_alloc());
  for (std::size_t total = 0; av_read_frame(&format, packet.get()) >= 0; av_packet_unref(packet.get())) {
    if (packet->stream_index != track->index || packet->pts == AV_NOPTS_VALUE) continue;
    total += sizeof(TimedBytes) + packet->size;
    if (total > max_log_bytes) {
      throw InputError(
          fmt::format("the telemetry in {} is over the limit of {} MB", video.string(), max_log_bytes >> 20));
    }
    // An MP4's subtitle begins with its length.
    const int skipped = track->codecpar->codec_id == AV_CODEC_ID_MOV_TEXT ? std::min(packet->size, 2) : 0;
    pieces.push_back({static_cast<double>(packet->pts) * tick - start,
                      static_cast<double>(packet->duration) * tick,
                      std::string(packet->data + skipped, packet->data + packet->size)});
  }
  return pieces;
}

}  // namespace lktrack::sensors
