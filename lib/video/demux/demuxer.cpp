#include "video/demux/demuxer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "video/demux/clean_starts.hpp"
#include "video/demux/container.hpp"
#include "video/demux/stream_index.hpp"
#include "video/demux/unread_bytes.hpp"

namespace lktrack::video {
namespace {

/// Codecs whose key frames are reliably marked, and whose recordings may begin between two of them.
bool marks_key_frames(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_MPEG2VIDEO ||
         codec == AV_CODEC_ID_MPEG4 || codec == AV_CODEC_ID_VP8 || codec == AV_CODEC_ID_VP9;
}

class Demuxer : public PacketSource {
 public:
  Demuxer(const std::filesystem::path& path, std::function<bool()> interrupted, bool live)
      : path_(path),
        live_(live),
        container_(path, std::move(interrupted)),
        info_(container_.describe()),
        clean_starts_(*info_.codec) {
    if (container_.is("mov")) {  // Elsewhere the other streams' times show whether the file is whole.
      for (AVStream* stream : std::span(container_.format().streams, container_.format().nb_streams)) {
        if (stream != &container_.video()) stream->discard = AVDISCARD_ALL;
      }
    }
    ahead_ = read();
    lost_start_ = find_lost_start();
    int before_key = 0;
    for (; ahead_ && marks_key_frames(info_.codec->codec_id); ahead_ = read(), ++before_key) {
      if ((ahead_->data->flags & AV_PKT_FLAG_KEY) != 0 || ahead_->clean_start) break;
    }
    if (lost_start_ && ahead_ && !ahead_->stamp.time) {  // Without times, lost frames have to be counted.
      lost_start_.reset();
      ahead_->stamp.hidden += dropped_ = before_key;
    } else if (before_key > 0 && !lost_start_) {
      info_.warnings.push_back(fmt::format(
          "{} starts with {} frames that cannot be decoded; its first key frame counts as the first frame",
          info_.name, before_key));
    }
  }

  const StreamInfo& info() const override { return info_; }
  std::string shortfall() const override { return shortfall_; }
  void cancel() override { container_.file().cancel(); }

  std::optional<Packet> next() override {
    if (std::exchange(is_behind_, false)) ahead_ = read();
    if (!ahead_) return {};
    if (lost_start_) {  // An empty packet holds the place of the first frame, and no decoder accepts it.
      Packet empty{own(av_packet_alloc()), {}, false, true};
      empty.stamp.time = std::exchange(lost_start_, std::nullopt);
      return empty;
    }
    is_behind_ = live_ && info_.is_pipe && !ahead_->after_loss;
    if (is_behind_) return std::exchange(ahead_, std::nullopt);
    std::optional<Packet> packet = std::exchange(ahead_, read());
    AVPacket& data = *packet->data;
    // Frames are shown in another order than they are stored, so a gap can show before the loss is reached.
    packet->after_loss |= ahead_ && ahead_->after_loss;
    if (!ahead_) {
      packet->stamp.last = true;
      const bool cut = (data.flags & AV_PKT_FLAG_CORRUPT) != 0;
      packet->after_loss |= cut || !shortfall_.empty();
      // Not every decoder notices that a packet is cut short. All of them refuse an empty one.
      if (cut) av_shrink_packet(&data, 0);
    } else if (info_.has_timestamps && data.dts != AV_NOPTS_VALUE && ahead_->data->dts > data.dts &&
               !ahead_->after_loss) {
      packet->stamp.duration = seconds(ahead_->data->dts) - seconds(data.dts);
    }
    return packet;
  }

 private:
  double seconds(std::int64_t ticks) const {
    return static_cast<double>(ticks) * av_q2d(container_.video().time_base);
  }

  std::optional<double> display_time(const AVPacket& data) const {
    if (!info_.has_timestamps) return {};
    const std::int64_t ticks =
        data.pts == AV_NOPTS_VALUE && info_.codec->video_delay == 0 ? data.dts : data.pts;
    return ticks == AV_NOPTS_VALUE ? std::nullopt : std::optional(seconds(ticks));
  }

  /// Matroska's index is read through a second opening, which leaves this one where it is.
  std::optional<std::pair<AVIndexEntry, AVIndexEntry>> index_ends() {
    if (info_.is_pipe || path_ == "-") return {};
    if (container_.is("matroska")) return Container(path_, {}).index_ends();
    return container_.is("avi") ? container_.index_ends() : std::nullopt;
  }

  /// The time of the first frame, if damage has hidden it and those up to the first packet that was read.
  std::optional<double> find_lost_start() {
    constexpr double longest_cluster = 33;
    if (!ahead_ || latest_ticks_ <= 0) return {};
    const auto index = index_ends();
    if (index && hidden_chunks_ > 0) return seconds(index->first.timestamp);
    if (index && index->first.timestamp < latest_ticks_ &&
        index->first.pos + longest_headers < ahead_->data->pos)
      return seconds(index->first.timestamp);
    // The same damage may have hidden the index.
    const bool starts_late = start_ * info_.fps > 0.5 && start_ < longest_cluster;
    return container_.is("matroska") && container_.opened_badly() && starts_late ? std::optional(0.0)
                                                                                 : std::nullopt;
  }

  bool lost_last_key_frame() {
    const auto index = index_ends();
    return index && index->second.timestamp > latest_ticks_;
  }

  void note_extent(const AVPacket& data) {
    const std::int64_t ticks = data.pts != AV_NOPTS_VALUE ? data.pts : data.dts;
    if (ticks == AV_NOPTS_VALUE) return;
    if (data.stream_index == container_.video().index) latest_ticks_ = std::max(latest_ticks_, ticks);
    const double tick = av_q2d(container_.format().streams[data.stream_index]->time_base);
    start_ = std::min(start_, static_cast<double>(ticks) * tick);
    end_ = std::max(end_, (static_cast<double>(ticks) + static_cast<double>(data.duration)) * tick);
  }

  std::optional<Packet> read() {
    constexpr int max_errors_in_a_row = 1000;
    Packet packet{own(av_packet_alloc()), {}};
    AVPacket& data = *packet.data;
    int status = 0;
    for (int errors = 0; errors < max_errors_in_a_row; av_packet_unref(&data)) {
      status = av_read_frame(&container_.format(), &data);
      packet.after_loss |= container_.listener().take();
      if (status == AVERROR_EOF) break;
      if (status < 0) {
        packet.after_loss = true;
        ++errors;
        continue;
      }
      note_extent(data);
      if (container_.is("matroska") || container_.is("flv")) packet.after_loss |= unread_.precede(data);
      if (data.stream_index != container_.video().index) continue;
      ++packets_;
      if (data.size == 0) continue;
      cut_ = (data.flags & AV_PKT_FLAG_CORRUPT) != 0;
      packet.after_loss |= cut_;
      if (container_.is("avi")) packet.after_loss |= retime_by_index(data);
      packet.stamp.hidden = dropped_ + std::llround(std::min(seconds(hidden_chunks_) * info_.fps, 1e9));
      packet.clean_start = clean_starts_.is_clean_start(data);
      packet.stamp.time = display_time(data);
      return packet;
    }
    if (!container_.file().cancelled()) shortfall_ = find_shortfall(status, packet.after_loss || cut_);
    return {};
  }

  /// AVI's times are a count of chunks, which falls behind where damage hides some. The index still has
  /// them all. Returns whether chunks were lost before this packet.
  bool retime_by_index(AVPacket& data) {
    constexpr int chunk_header = 8;
    // A whole AVI ends with its index. FFmpeg 4 does not flag the packet that a cut went through.
    ends_in_a_chunk_ = data.pos + data.size == avio_size(container_.file().io());
    const AVIndexEntry* entry = nullptr;
    while ((entry = index_entry(container_.video(), index_cursor_)) != nullptr &&
           entry->pos < data.pos - chunk_header) {
      ++index_cursor_;
    }
    if (data.dts == AV_NOPTS_VALUE) return false;
    bool lost = entry != nullptr && entry->pos <= data.pos && entry->timestamp > data.dts + hidden_chunks_;
    // libavformat lines the index up with the first chunk that it finds, so only sizes show if that is lost.
    if (packets_ == 1 && index_cursor_ == 0 && entry != nullptr && entry->size != data.size) {
      entry = index_entry(container_.video(), 1);
      lost = entry != nullptr && entry->size == data.size && entry->timestamp > data.dts;
    }
    if (lost) hidden_chunks_ = entry->timestamp - data.dts;
    data.dts += hidden_chunks_;
    data.pts = AV_NOPTS_VALUE;  // AVI stores none, and what libavformat infers is incomplete.
    note_extent(data);
    return lost;
  }

  std::string find_shortfall(int status, bool ended_badly) {
    ended_badly |= ends_in_a_chunk_;
    const AVIOContext& io = *container_.file().io();
    if (io.error < 0) return fmt::format("reading it failed: {}", av_error_text(io.error));
    if (info_.frames_exact) {
      if (packets_ >= index_size(container_.video()) && !cut_) return {};
      if (packets_ == 0 && info_.is_pipe) {
        return "an MP4 with its index at the end cannot be read from a pipe; give its name instead";
      }
      return fmt::format("it declares {} frames", info_.frames.value_or(0));
    }
    if (const std::optional<double> declared = container_.declared_end()) {
      // The last frame's duration is often not stored, and muxers round.
      const double period = info_.fps > 0 ? 1 / info_.fps : 0.1;
      const bool falls_short = end_ + period / 2 < *declared &&
                               (ended_badly || end_ + 0.25 + 2 * period < *declared || lost_last_key_frame());
      if (cut_ || falls_short) return fmt::format("it declares {:.3f} s", *declared);
    }
    if (status != AVERROR_EOF && io.eof_reached == 0) return "the rest is unreadable";
    return {};
  }

  std::filesystem::path path_;
  bool live_;
  bool is_behind_ = false;  ///< `ahead_` has yet to be read.
  Container container_;
  StreamInfo info_;
  CleanStartFinder clean_starts_;
  std::optional<Packet> ahead_;  ///< One packet of foresight tells which is the last.
  UnreadBytes unread_;
  std::optional<double> lost_start_;
  std::int64_t dropped_ = 0;  ///< The frames between a lost start and the next key frame.
  std::int64_t latest_ticks_ = INT64_MIN;
  std::int64_t packets_ = 0;
  bool ends_in_a_chunk_ = false;
  int index_cursor_ = 0;
  std::int64_t hidden_chunks_ = 0;
  double start_ = HUGE_VAL;  ///< Of the packets so far, in all streams.
  double end_ = 0;
  bool cut_ = false;
  std::string shortfall_;
};

}  // namespace

std::unique_ptr<PacketSource> open_demuxer(const std::filesystem::path& path,
                                           std::function<bool()> interrupted, bool live) {
  return std::make_unique<Demuxer>(path, std::move(interrupted), live);
}

}  // namespace lktrack::video
