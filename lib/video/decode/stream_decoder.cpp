#include "video/decode/stream_decoder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "video/sequence/image_packets.hpp"

namespace lktrack::video {
namespace {

/// The packets that may go in between one and its picture.
constexpr std::int64_t max_delay = 64;

bool is_flagged(const AVFrame& frame) {
  return frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0;
}

}  // namespace

StreamDecoder::StreamDecoder(const StreamInfo& stream, CodecOptions options, Supply supply,
                             std::unique_ptr<HardwareDecoder> hardware)
    : stream_(stream),
      options_(options),
      supply_(std::move(supply)),
      codec_id_(stream.codec->codec_id),
      hardware_(std::move(hardware)),
      on_hardware_(hardware_ != nullptr) {}

void StreamDecoder::resume(int threads) {
  forget_before(history_end());
  if (careful_ || threads != options_.threads) codec_.reset();
  if (codec_) codec_->reset();
  options_.threads = threads;
  start_time_.reset();
  on_hardware_ = hardware_ != nullptr;
  careful_ = false;
  draining_ = false;
}

void StreamDecoder::open_codec(bool careful) {
  CodecOptions options = options_;
  if (careful) options.threads = 1;
  codec_.reset();
  codec_ = std::make_unique<Codec>(stream_, codec_id_, options);
  careful_ = careful;
  draining_ = false;
  errors_in_a_row_ = 0;
}

void StreamDecoder::start_replay() {
  cursor_ = replay_start_ = history_start_;
  // The images of a folder need not all be in one format.
  if (stream_.is_still && !history_.empty()) {
    const AVCodecID id = image_codec(*history_.front().packet.data);
    if (id != AV_CODEC_ID_NONE) codec_id_ = id;
  }
  open_codec(true);
}

std::optional<Picture> StreamDecoder::next() {
  while (events_.empty() && on_hardware_ && !draining_) step_hardware();
  if (!on_hardware_) run_software();
  if (events_.empty()) return {};
  Picture picture = std::move(events_.front());
  events_.pop_front();
  return picture;
}

const Packet* StreamDecoder::packet_at_cursor() {
  if (cursor_ == history_end()) {
    std::optional<Packet> packet = supply_();
    if (!packet) return nullptr;
    if (!start_time_) start_time_ = packet->stamp.time;
    history_bytes_ += packet->data->size;
    history_.push_back({std::move(*packet)});
  }
  return &sent(cursor_).packet;
}

void StreamDecoder::step_hardware() {
  const Packet* packet = packet_at_cursor();
  // After a loss the software takes over. Draining the hardware readies it for the next run.
  const bool after_loss = packet != nullptr && packet->after_loss;
  HardwareDecoder::Result result =
      hardware_->decode(packet == nullptr || after_loss ? nullptr : packet->data.get(), cursor_);
  if (!result.decoded || after_loss) {
    if (result.damaged) sent(*result.damaged).packet.stamp.doubtful = true;
    on_hardware_ = false;
    cursor_ = history_start_;
    return;
  }
  draining_ = packet == nullptr;
  if (!draining_) ++cursor_;
  for (AvPointer<AVFrame>& frame : result.shown) deliver(std::move(frame));
}

/// Returns with an event, or at the end.
void StreamDecoder::run_software() {
  constexpr int max_errors_in_a_row = 64;  // Some decoders repeat an error for ever.
  if (!codec_) open_codec(false);
  AvPointer<AVFrame> frame;
  while (events_.empty()) {
    int status = codec_->receive(frame);
    const bool failed = status < 0 && status != AVERROR(EAGAIN) && status != AVERROR_EOF;
    const auto dropped = [&] {
      return status == 0 || status == AVERROR_EOF ? dropped_before(status == 0 ? frame.get() : nullptr)
                                                  : std::nullopt;
    };
    if (!careful_ &&
        (codec_->take_complaint() || failed || (status == 0 && is_flagged(*frame)) || dropped())) {
      start_replay();
      continue;
    }
    if (careful_) note_outcome(failed ? status : 0);
    while (const std::optional<std::int64_t> number = careful_ ? dropped() : std::nullopt)
      give_up_on(*number);
    errors_in_a_row_ = failed ? errors_in_a_row_ + 1 : 0;
    if (errors_in_a_row_ > max_errors_in_a_row) status = AVERROR(EAGAIN);

    if (status == 0) {
      deliver(std::exchange(frame, nullptr));
    } else if (status == AVERROR(EAGAIN) && !draining_) {
      feed();
    } else if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) {
      if (!events_.empty() || !careful_ || cursor_ == history_end()) return;
      forget_before(cursor_);
      open_codec(false);
    }
  }
}

void StreamDecoder::feed() {
  const Packet* packet = packet_at_cursor();
  int status = 0;
  if (packet == nullptr || (careful_ && cursor_ > replay_start_ && packet->clean_start)) {
    draining_ = true;
    status = codec_->send(nullptr, 0);
  } else {
    if (packet->after_loss && !careful_) return start_replay();
    if (packet->after_loss) events_.push_back({Picture::Kind::warning, packet->stamp});
    status = codec_->send(packet->data.get(), cursor_++);
  }
  if (status == AVERROR_EOF) status = 0;
  if (careful_) return note_outcome(status);
  if (status < 0) start_replay();
}

void StreamDecoder::note_outcome(int status) {
  const bool complained = codec_->take_complaint();
  const std::int64_t number = cursor_ - 1;
  if ((status >= 0 && !complained) || number < history_start_ || number <= checked_) return;
  Sent& entry = sent(number);
  if (entry.delivered) return;
  const bool hidden = (entry.packet.data->flags & AV_PKT_FLAG_DISCARD) != 0;
  entry.delivered = status < 0;
  events_.push_back(
      {status < 0 && !hidden ? Picture::Kind::undecodable : Picture::Kind::warning, entry.packet.stamp});
  if (status < 0) trim_history(number);
}

/// HEVC's decoder passes over a packet with a broken header, and reports nothing. This finds one that should
/// have been shown before `next`, or before the end if that is null.
std::optional<std::int64_t> StreamDecoder::dropped_before(const AVFrame* next) {
  if (codec_id_ != AV_CODEC_ID_HEVC) return {};
  if (next != nullptr && (next->pts < history_start_ || next->pts >= cursor_)) return {};
  const std::optional<double> due = next != nullptr ? sent(next->pts).packet.stamp.time : HUGE_VAL;
  for (std::int64_t number = std::max(history_start_, cursor_ - max_delay); number < cursor_; ++number) {
    const Sent& entry = sent(number);
    const std::optional<double>& time = entry.packet.stamp.time;
    // Frames that precede the start of an open GOP are left out rightly, and so are those of an edit list.
    if (entry.delivered || !time || time < start_time_ || time >= due ||
        (entry.packet.data->flags & AV_PKT_FLAG_DISCARD) != 0) {
      continue;
    }
    if (!codec_->has_begun(number)) return number;
  }
  return {};
}

void StreamDecoder::give_up_on(std::int64_t number) {
  Sent& entry = sent(number);
  entry.delivered = true;
  // Some packets hold only headers, so the others count as lost only if they leave a gap in time.
  const bool is_key = (entry.packet.data->flags & AV_PKT_FLAG_KEY) != 0;
  events_.push_back({is_key ? Picture::Kind::undecodable : Picture::Kind::warning, entry.packet.stamp});
}

void StreamDecoder::deliver(AvPointer<AVFrame> frame) {
  if (history_.empty()) return;
  // MPEG-4 and a few others do not hand every packet's number on.
  const bool numbered = frame->pts >= history_start_ && frame->pts < history_end();
  const std::int64_t number = numbered ? frame->pts : std::max(history_start_, cursor_ - 1);
  Sent& entry = sent(number);
  if (entry.delivered && (careful_ || entry.by_hardware)) return;
  entry.delivered = true;
  entry.by_hardware = on_hardware_;
  Picture picture{is_flagged(*frame) ? Picture::Kind::spoiled : Picture::Kind::good, entry.packet.stamp};
  if (!numbered) picture.stamp.time.reset();
  picture.width = frame->width;
  picture.height = frame->height;
  picture.by_hardware = on_hardware_;
  if (picture.kind == Picture::Kind::good) picture.frame = std::move(frame);
  if (!careful_) checked_ = std::max(checked_, number);
  events_.push_back(std::move(picture));
  trim_history(number);
}

void StreamDecoder::trim_history(std::int64_t delivered) {
  constexpr std::size_t max_bytes = 128 << 20, max_packets = 20000;
  const Packet& packet = sent(delivered).packet;
  if (packet.clean_start && !careful_) {
    forget_before(delivered);
  } else if ((packet.data->flags & AV_PKT_FLAG_KEY) != 0 && delivered > latest_key_) {
    // In an open GOP, pictures that are still to come may refer to the GOP before.
    forget_before(std::exchange(latest_key_, delivered));
  } else if (history_bytes_ > max_bytes || history_.size() > max_packets) {
    forget_before(delivered - max_delay);  // Damage here will cost the frames up to the next key frame.
  }
}

void StreamDecoder::forget_before(std::int64_t number) {
  for (; history_start_ < number; ++history_start_) {
    history_bytes_ -= history_.front().packet.data->size;
    history_.pop_front();
  }
}

}  // namespace lktrack::video
