#include "video/demux/unread_bytes.hpp"

#include <span>

namespace lktrack::video {

bool UnreadBytes::precede(const AVPacket& packet) {
  const bool hole = block_ >= 0 && packet.pos > end_ + longest_headers;
  if (packet.pos > block_) end_ = block_ = packet.pos;
  end_ += packet.size;
  // Such as an alpha plane, or a new codec header.
  for (const AVPacketSideData& extra : std::span(packet.side_data, packet.side_data_elems))
    end_ += static_cast<std::int64_t>(extra.size);
  return hole;
}

}  // namespace lktrack::video
