#pragma once

#include "video/av.hpp"

namespace lktrack::video {

/// The most that a container puts between two packets, in bytes.
inline constexpr std::int64_t longest_headers = 96;

/// Matroska and FLV let a reader pass over a part of an unknown kind, so libavformat reports nothing when
/// damage hits the id of a cluster, block or tag. This finds the hole that it leaves between two packets.
class UnreadBytes {
 public:
  /// Takes the packets of all streams, in order. Whether more lies before this one than headers explain.
  bool precede(const AVPacket& packet);

 private:
  std::int64_t block_ = -1;  ///< The place of the last packet. Laced ones share theirs.
  std::int64_t end_ = 0;
};

}  // namespace lktrack::video
