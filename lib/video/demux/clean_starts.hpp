#pragma once

#include "video/av.hpp"

namespace lktrack::video {

/// Finds the packets at which a stream can be cut, so that the pieces decode alone to the same pixels.
/// A key frame is not enough: in an open GOP later frames refer to earlier ones, and H.264 and HEVC may
/// rely on parameter sets sent long before.
class CleanStartFinder {
 public:
  explicit CleanStartFinder(const AVCodecParameters& codec);

  /// Takes every packet, in order.
  bool is_clean_start(const AVPacket& packet);

 private:
  bool is_clean_idr(const AVPacket& packet);

  AVCodecID codec_;
  int length_bytes_ = 0;  ///< The size of a NAL unit's length, or 0 where start codes separate the units.
  bool possible_ = true;
  bool first_packet_is_header_ = false;
  bool header_outdated_ = false;
};

}  // namespace lktrack::video
