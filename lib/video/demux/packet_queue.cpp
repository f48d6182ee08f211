#include "video/demux/packet_queue.hpp"

namespace lktrack::video {

const Packet* PacketQueue::peek(std::size_t offset) {
  while (ahead_.size() <= offset) {
    std::optional<Packet> packet = source_->next();
    if (!packet) return nullptr;
    ahead_.push_back(std::move(*packet));
  }
  return &ahead_[offset];
}

std::optional<Packet> PacketQueue::pop() {
  // The first run is always decoded: only that shows which frame is the first.
  while (first_time_ && skip_run()) {
  }
  if (peek(0) == nullptr) return {};
  Packet packet = std::move(ahead_.front());
  ahead_.pop_front();
  packet.stamp.skipped += skipped_;
  if (packet.after_loss) start_.reset();  // From here on, packets no longer count frames.
  ++popped_;
  if (!first_time_ && (packet.data->flags & AV_PKT_FLAG_DISCARD) == 0)
    first_time_ = packet.stamp.time.value_or(0);
  return packet;
}

std::optional<std::size_t> PacketQueue::run_length(std::size_t at_least) {
  constexpr std::size_t max_packets = 600, max_bytes = 32 << 20;
  std::size_t bytes = 0;
  for (std::size_t length = 0; length <= max_packets; ++length) {
    const Packet* packet = peek(length);
    if (packet == nullptr) return length;
    if (packet->clean_start && (length >= at_least || bytes > max_bytes)) return length;
    if (bytes > max_bytes) break;
    bytes += packet->data->size;
  }
  return {};
}

bool PacketQueue::skip_run() {
  if (!start_ || !first_time_ || peek(0) == nullptr || !ahead_.front().clean_start) return false;
  const std::optional<std::size_t> length = run_length(1);
  const Packet* following = length ? peek(*length) : nullptr;
  if (following == nullptr) return false;
  const auto count = static_cast<std::int64_t>(*length);
  const std::optional<double>& time = following->stamp.time;
  const bool before = start_->is_time ? time && *time - *first_time_ <= start_->seconds
                                      : popped_ + skipped_ + count <= start_->frame;
  if (!before) {
    start_.reset();
    return false;
  }
  // Damage and edit lists break the rule of one frame a packet, so they are left to the decoder.
  for (std::size_t i = 0; i <= *length; ++i) {
    if (ahead_[i].after_loss || (ahead_[i].data->flags & AV_PKT_FLAG_DISCARD) != 0) return false;
  }
  ahead_.erase(ahead_.begin(), ahead_.begin() + count);
  skipped_ += count;
  return true;
}

}  // namespace lktrack::video
